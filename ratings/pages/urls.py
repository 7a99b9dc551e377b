from django.urls import path

from ratings.pages import views

app_name = "pages"

# Ids of ours throughout: a key can be used to pose as its player, and a matchId may have one in it.
urlpatterns = [
    path("", views.front, name="front"),
    path("ladders/<int:playlist_id>/", views.board, name="board"),
    path("ladders/<int:playlist_id>/players/<slug:public_id>/", views.player, name="player"),
    path("ladders/<int:playlist_id>/matches/<int:entry_id>/", views.match, name="match"),
    path("ladders/<int:playlist_id>/seasons/", views.seasons, name="seasons"),
    path("ladders/<int:playlist_id>/seasons/<int:season>/", views.board, name="season"),
    path("ladders/<int:playlist_id>/how/", views.how, name="how"),
]
