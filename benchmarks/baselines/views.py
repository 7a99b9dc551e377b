"""The least that a write can cost, and the cost of doing our job as a DRF tutorial would.

The textbook views share our server, authentication, rate limit, tables and engine. Only the handler differs.
"""

import time
import uuid
from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from integrations.api.endpoint import Endpoint
from integrations.api.permissions import NO_SCOPE
from integrations.database import as_json
from integrations.models import Nonce
from playlists.lookup import find_playlist
from ratings.engines import engine_for
from ratings.engines.base import Result, Seat, Skill
from ratings.models import Change, Entry, Player, Rating

KEY = r"^[A-Za-z0-9._:-]+$"
COUNTERS = (
    "peak",
    "best",
    "day_change",
    "last_played",
    "games",
    "wins",
    "losses",
    "season_games",
    "season_wins",
    "season_losses",
)


class Floor(APIView):
    authentication_classes = permission_classes = throttle_classes = ()

    def post(self, request: Request) -> Response:
        Nonce.objects.create(digest=uuid.uuid4(), request_digest=uuid.uuid4(), spent_at=time.time_ns() // 1000)
        return Response({"ok": True})


class ParticipantSerializer(serializers.Serializer[Any]):
    player = serializers.RegexField(KEY, max_length=64)
    participation = serializers.FloatField(min_value=0, max_value=1, default=1.0)
    leaver = serializers.BooleanField(default=False)


class SubmitSerializer(serializers.Serializer[Any]):
    playlist = serializers.RegexField(KEY, max_length=64)
    matchId = serializers.RegexField(KEY, max_length=128)  # noqa: N815
    sides = serializers.ListField(child=ParticipantSerializer(many=True), min_length=2, max_length=64)
    placements = serializers.ListField(child=serializers.IntegerField(min_value=0, max_value=10_000))
    ts = serializers.IntegerField(required=False)
    nonce = serializers.CharField(max_length=128)


class RatingSerializer(serializers.ModelSerializer[Rating]):
    player = serializers.CharField(source="player.key")

    class Meta:
        model = Rating
        fields = ["player", "rating", "deviation", "volatility", "games", "last_played"]


class Textbook(Endpoint):
    required_scope = NO_SCOPE
    parser_classes = [JSONParser]
    renderer_classes = [JSONRenderer]

    def answer(self, ratings: Any) -> Response:
        rows = RatingSerializer(ratings, many=True).data
        return Response({"ok": True, "ratings": {row.pop("player"): row for row in rows}})


class TextbookPlayers(Textbook):
    def get(self, request: Request) -> Response:
        playlist = find_playlist(self.caller.owner_id, request.query_params["playlist"])
        keys = request.query_params["players"].split(",")
        ratings = Rating.objects.as_of(playlist.generation).filter(
            player__owner=playlist.owner_id, player__key__in=keys
        )
        return self.answer(ratings.select_related("player"))


class TextbookSubmit(Textbook):
    @transaction.atomic
    def post(self, request: Request) -> Response:
        serializer = SubmitSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        data = serializer.validated_data
        now = int(time.time())
        playlist = find_playlist(self.caller.owner_id, data["playlist"])
        engine = engine_for(playlist.rules)
        Nonce.objects.create(
            digest=uuid.uuid5(uuid.NAMESPACE_OID, data["nonce"]), request_digest=uuid.uuid4(), spent_at=now * 1_000_000
        )

        ratings = {}
        start = {
            "rating": 1500,
            "deviation": 350,
            "volatility": 0.06,
            "score": 0,
            "season": 1,
            "added": playlist.generation_id,
            **dict.fromkeys(COUNTERS, 0),
        }
        for key in sorted(seat["player"] for side in data["sides"] for seat in side):
            player, _ = Player.objects.get_or_create(owner_id=playlist.owner_id, key=key)
            locked = Rating.objects.as_of(playlist.generation).select_for_update()
            ratings[key], _ = locked.get_or_create(playlist=playlist, player=player, defaults=start)
            ratings[key].player = player

        sides = [
            [Seat(ratings[seat["player"]].player_id, seat["participation"], seat["leaver"]) for seat in side]
            for side in data["sides"]
        ]
        skills = {
            row.player_id: Skill(row.rating, row.deviation, row.volatility, last_played=row.last_played)
            for row in ratings.values()
        }
        result = Result(sides, data["placements"])
        moves = engine.rate(result, skills, now)
        entry = Entry.objects.create(
            playlist=playlist,
            match_id=data["matchId"],
            kind=Entry.Kind.MATCH,
            at=time.time_ns() // 1000,
            body=as_json(result),
            rule_set=playlist.rule_set,
            added=playlist.generation_id,
        )

        for row in ratings.values():
            move = moves[row.player_id]
            score = engine.score(move.rating, move.deviation)
            Change.objects.create(
                playlist=playlist,
                added=playlist.generation_id,
                player=row.player,
                at=entry.at,
                entry_id=entry.pk,
                **{name: getattr(row, name) for name in COUNTERS},
                season=1,
                kind=move.outcome,
                rating_before=row.rating,
                deviation_before=row.deviation,
                score_before=row.score,
                score=score,
                rating=move.rating,
                deviation=move.deviation,
                volatility=move.volatility,
                figures=JSONRenderer().render(move.figures).decode(),
            )
            row.rating = move.rating
            row.deviation = move.deviation
            row.volatility = move.volatility
            row.score = score
            row.games = row.games + 1
            row.last_played = now
            row.save()
        return self.answer(ratings.values())
