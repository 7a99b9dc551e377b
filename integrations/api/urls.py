from django.urls import path

from integrations.api import views

urlpatterns = [
    path("me", views.MeView.as_view()),
    path("player/keys", views.PlayerKeysView.as_view()),
]
