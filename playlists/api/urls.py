from django.urls import path

from playlists.api import views

urlpatterns = [
    path("rating/define", views.DefineView.as_view()),
    path("rating/playlists", views.PlaylistsView.as_view()),
]
