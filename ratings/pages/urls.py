from django.urls import path

from ratings.pages import boards, nights, recording, views

app_name = "pages"

# These URLs use only our own ids. A key can be used to pose as its player, and a matchId may contain a key.
urlpatterns = [
    path("", views.front, name="front"),
    path("ladders/<slug:address>/", boards.board, name="board"),
    path("ladders/<slug:address>/players/<slug:public_id>/", views.player, name="player"),
    path("ladders/<slug:address>/matches/", views.matches, name="matches"),
    path("ladders/<slug:address>/matches/<int:entry_id>/", views.match, name="match"),
    path("ladders/<slug:address>/seasons/", views.seasons, name="seasons"),
    path("ladders/<slug:address>/seasons/<int:season>/", boards.board, name="season"),
    path("ladders/<slug:address>/how/", views.how, name="how"),
    path("ladders/<slug:address>/wall/", views.wall, name="wall"),
    path("ladders/<slug:address>/wall/night/", nights.wall, name="night-wall"),
]

recording_patterns = [
    path("<slug:secret>/", recording.record, name="record"),
    path("<slug:secret>/players/", recording.players, name="players"),
    path("<slug:secret>/night/", nights.night, name="night"),
    path("<slug:secret>/night/here/", nights.attendance, name="attendance"),
    path("<slug:secret>/<slug:match_id>/", recording.recorded, name="recorded"),
]
