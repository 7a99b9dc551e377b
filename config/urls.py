from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from config.serving.health import healthz
from config.serving.metrics import metrics
from config.serving.middleware import STRICT_POLICY
from integrations.api import urls as integration_urls
from integrations.api.errors import no_such_route
from integrations.api.wire import API_ROOT
from playlists.api import urls as playlist_urls
from ratings.api import urls as rating_urls

swagger_ui: Callable[..., Any] = SpectacularSwaggerSplitView.as_view(url_name="api-schema")


def api_docs(request: HttpRequest) -> HttpResponse:
    response: HttpResponse = swagger_ui(request)
    # Swagger UI styles its elements inline and draws its icons from data URLs.
    response["Content-Security-Policy"] = STRICT_POLICY.replace(
        "style-src 'self'; img-src 'self'", "style-src 'self' 'unsafe-inline'; img-src 'self' data:"
    )
    return response


urlpatterns = [
    path(API_ROOT, include([*playlist_urls.urlpatterns, *rating_urls.urlpatterns, *integration_urls.urlpatterns])),
    path("api/schema", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("api/docs", api_docs, name="api-docs"),
    re_path(r"^api/", no_such_route),
    path("healthz", healthz),
    path("metrics", metrics),
    path("admin/", admin.site.urls),
    path("", include("ratings.pages.urls")),
]
