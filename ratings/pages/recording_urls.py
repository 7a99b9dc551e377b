from django.urls import path

from ratings.pages import recording

app_name = "recording"

urlpatterns = [
    path("<slug:secret>/", recording.record, name="record"),
    path("<slug:secret>/players/", recording.players, name="players"),
    path("<slug:secret>/<slug:match_id>/", recording.recorded, name="recorded"),
]
