"""The examples at /api/docs share these values, so they can be run in order. No real player has these keys."""

ANN = "example-ann"
BO = "example-bo"
CY = "example-cy"
ANNS_OLD_KEY = "example-ann-old"
PLAYLIST = {"playlist": "example"}
MATCH = {**PLAYLIST, "matchId": "example-1"}
RESULT = {
    **MATCH,
    "sides": [[{"player": ANN, "name": "Ann"}], [{"player": BO, "name": "Bo"}]],
    "placements": [1, 2],
    "scores": [13, 7],
}
