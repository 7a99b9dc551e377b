from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from django.contrib import admin
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from config.serving.health import healthz
from config.serving.metrics import metrics
from integrations.accounts import links
from integrations.api import urls as integration_urls
from integrations.api.errors import no_such_route
from integrations.api.wire import API_ROOT
from playlists.api import urls as playlist_urls
from ratings.api import urls as rating_urls
from ratings.pages.urls import recording_patterns

swagger_ui = SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name_js="api_docs.js")
# Swagger UI styles its elements inline and draws its icons from data URLs.
for_swagger_ui = csp_update({"style-src": [UNSAFE_INLINE], "img-src": ["data:"]})

urlpatterns = [
    path(API_ROOT, include([*playlist_urls.urlpatterns, *rating_urls.urlpatterns, *integration_urls.urlpatterns])),
    path("api/schema", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("api/docs", for_swagger_ui(swagger_ui), name="api-docs"),
    re_path(r"^api/", no_such_route),
    path("healthz", healthz),
    path("metrics", metrics),
    path("admin/", admin.site.urls),
    path("join/", links.join, name="join"),
    path("new-password/", links.new_password, name="new-password"),
    path("record/", include((recording_patterns, "recording"))),
    path("", include("ratings.pages.urls")),
]
