"""A game server, as the tests' way into the API."""

import json
import tempfile
from io import StringIO
from itertools import count
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.test import Client

from integrations.credentials import issue_credential
from integrations.models import Scope
from playlists import rules
from playlists.lookup import find_playlist
from ratings.ledger.verifying import differences
from tests.support.jobs import run_waiting_jobs

API = "/api/integration/v1/"
MODELS = list(rules.MODELS)
FIVE_KEYS = {"rating", "deviation", "volatility", "games", "last_played"}

_match_numbers = count(1)


def side(players):
    """From "a b", or from a list that may mix keys and full entries."""
    listed = players.split() if isinstance(players, str) else players
    return [{"player": each} if isinstance(each, str) else each for each in listed]


def result(*sides, **fields):
    """The sides finish in the order listed, unless `placements` says otherwise."""
    return {"sides": [side(each) for each in sides], "placements": list(range(1, len(sides) + 1)), **fields}


def match(*sides, **fields):
    return {"playlist": "ranked", "matchId": f"m{next(_match_numbers)}", **result(*sides, **fields)}


class Lobby:
    def __init__(self, owner, scopes=Scope.values, organization=None, rate_limit=0):
        self.owner = owner
        self.credential, self.token = issue_credential(
            organization=organization or owner.organization,
            owner=owner,
            scopes=scopes,
            name="Lobby",
            rate_limit=rate_limit,
        )
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    def get(self, route, **query):
        return self.client.get(API + route, query)

    def post(self, route, body, **extra):
        data = body if isinstance(body, bytes | str) else json.dumps(body)
        return self.client.post(API + route, data, content_type="application/json", **extra)

    def read(self, route, **query):
        return succeeded(self.get(route, **{"playlist": "ranked", **query}))

    def define(self, **fields):
        return succeeded(self.post("rating/define", {"playlists": [{"id": "ranked", **fields}]}))

    def play(self, *sides, **fields):
        return succeeded(self.post("rating/submit", match(*sides, **fields)))

    def ratings(self, players, **query):
        return self.read("rating/players", players=",".join(players.split()), **query)["ratings"]

    def rating(self, player, **query):
        return self.ratings(player, **query)[player]["rating"]

    def board(self, **query):
        """The rows without their random public ids, so that two playlists' boards can be compared."""
        rows = self.read("rating/leaderboard", **{"limit": 100, **query})["rows"]
        return [{name: value for name, value in row.items() if name != "publicId"} for row in rows]

    def history(self, player, **query):
        return self.read("rating/history", player=player, **{"limit": 100, **query})["entries"]

    def ask(self, route, **body):
        """Request a correction, and leave its job waiting."""
        playlist = {} if route.startswith("player/") else {"playlist": "ranked"}
        return self.post(route, {**playlist, "reason": "A test.", **body})

    def correct(self, route, **body):
        job = succeeded(self.ask(route, **body), 202)["job"]
        run_waiting_jobs()
        assert self.read(f"jobs/{job}") == {"ok": True, "state": "done", "progress": 1, "error": None}
        return job

    def close_season(self, **fields):
        self.correct(
            "rating/season/close", season=self.read("rating/seasons", **fields)["seasons"][-1]["number"], **fields
        )

    def playlist(self, slug="ranked"):
        return find_playlist(self.owner.pk, slug)

    def differences(self, slug="ranked"):
        return differences(self.playlist(slug))

    def command(self, name, *arguments, playlist="ranked"):
        output = StringIO()
        owner = [
            "--org",
            self.owner.organization.slug,
            "--app",
            (self.owner.app or self.owner).slug,
            "--playlist",
            playlist,
        ]
        owner += ["--server", self.owner.slug] if self.owner.app else []
        call_command(name, *map(str, arguments), *owner, stdout=output)
        return output.getvalue()

    def import_file(self, content, *options, **named):
        """`content` is bytes, text, or a list of records."""
        if isinstance(content, list):
            content = "".join(json.dumps(line) + "\n" for line in content)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "history"
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            return self.command("import_matches", path, *options, **named)


def succeeded(response, status=200):
    assert response.status_code == status, response.content
    return response.json()


def refused(response, status, code=None):
    """Checks the contract's shape of a failure, and returns its sentence."""
    assert response.status_code == status, response.content
    body = response.json()
    assert body["ok"] is False
    assert body["code"] == code if code else body["code"]
    return body["error"]


def stored_rows():
    """Every row that we hold, by table."""
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in apps.get_models()}


def ledger_rows():
    """The same, without what a refused request rightly leaves: its count against the limit, and its note."""
    bookkeeping = (
        "integrations.Usage",
        "integrations.OrganizationUsage",
        "integrations.RefusedRequest",
        "integrations.RefusalCount",
    )
    return {label: rows for label, rows in stored_rows().items() if label not in bookkeeping}
