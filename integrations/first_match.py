"""The lines with which somebody files a first match from a terminal. They use a playlist of their own."""

import shlex

from integrations import database
from integrations.api.wire import API_ROOT

PLAYLIST = {"id": "trial", "name": "Trial", "preset": "duel", "placementGames": 1}
MATCH = {
    "playlist": PLAYLIST["id"],
    "matchId": "first",
    "sides": [[{"player": "trial-1", "name": "Ann"}], [{"player": "trial-2", "name": "Bo"}]],
    "placements": [1, 2],
}


def first_match_lines(url: str, token: str) -> str:
    def curl(route: str, body: object) -> str:
        headers = ["-H", f"Authorization: Bearer {token}", "-H", "Content-Type: application/json"]
        return shlex.join(["curl", "-sS", f"{url}/{API_ROOT}rating/{route}", *headers, "-d", database.as_json(body)])

    return f"{curl('define', {'playlists': [PLAYLIST]})}\n\n{curl('submit', MATCH)}"
