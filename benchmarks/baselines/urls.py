from django.urls import path

from benchmarks.baselines import views
from config.urls import urlpatterns as real

# Under the API's prefix, so that they skip sessions and CSRF just as ours do.
urlpatterns = [
    path("api/integration/v1/baseline/floor", views.Floor.as_view()),
    path("api/integration/v1/baseline/submit", views.TextbookSubmit.as_view()),
    path("api/integration/v1/baseline/players", views.TextbookPlayers.as_view()),
    *real,
]
