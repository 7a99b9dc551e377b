"""The API's routes, discovered, so that a new one is covered the day that it is added."""

from types import SimpleNamespace

from django.urls import get_resolver

from integrations.api.wire import API_ROOT

[_api] = [each for each in get_resolver().url_patterns if str(each.pattern) == API_ROOT]

ENDPOINTS = [
    SimpleNamespace(
        route=str(pattern.pattern),
        scope=view.required_scope,
        method="POST" if hasattr(view, "post") else "GET",
        **vars((getattr(view, "post", None) or view.get).operation),
    )
    for pattern in _api.url_patterns
    for view in [pattern.callback.cls]
]
