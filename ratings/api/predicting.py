from itertools import chain, count
from typing import Annotated

from msgspec import Meta

from integrations.api.decoding import FieldProblem
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, PlayerKey, Shape, player_key
from integrations.models import Scope
from integrations.refusal import invalid
from ratings.analysis.forecasts.predicting import predict, read_entrants
from ratings.analysis.forecasts.stakes import ScoreStake, Stake, stakes
from ratings.analysis.matchmaking.balancing import balance
from ratings.analysis.matchmaking.lobbies import spread_of
from ratings.analysis.matchmaking.splits import Splitter, merge_parties
from ratings.api.examples import ANN, BO, CY, PLAYLIST
from ratings.api.shapes import Banned, PlaylistBody, Spread
from ratings.engines.base import Result, Seat
from ratings.filing.submissions import MAX_PLAYERS, SIDE_COUNT, SIDE_SIZE, MapName, Roles, check_roster, tidy_setting
from ratings.queries.current import banned_among

Keys = Annotated[list[PlayerKey], Meta(max_length=MAX_PLAYERS)]
Pair = Annotated[list[PlayerKey], Meta(min_length=2, max_length=2)]


class ForecastRequest(PlaylistBody, kw_only=True):
    map: MapName | None = None
    roles: Roles | None = None
    parties: Annotated[list[Keys], Meta(max_length=MAX_PLAYERS, description="These players queued together.")] = []

    def check_roles(self, sides: int) -> None:
        if self.roles is not None and len(self.roles) != sides:
            raise invalid("roles", "must have one entry for each side")


def _numbered(field: str, groups: list[list[str]], players: list[str]) -> list[list[int]]:
    """Replace each key in the groups by its position in `players`."""
    numbers = {key: number for number, key in enumerate(players)}
    for index, keys in enumerate(groups):
        if not all(key.strip() in numbers for key in keys):
            raise invalid(f"{field}[{index}]", "names somebody who is not among the players")
    return [[numbers[key.strip()] for key in keys] for keys in groups]


class PredictRequest(ForecastRequest):
    sides: Annotated[list[Annotated[list[PlayerKey], SIDE_SIZE]], SIDE_COUNT]

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sides = [
            [player_key(f"sides[{side_index}][{index}]", key) for index, key in enumerate(side)]
            for side_index, side in enumerate(self.sides)
        ]
        check_roster(self.sides)


class Forecast(Answer):
    win: list[float]
    quality: float
    spread: Spread
    stakes: dict[str, Stake]
    score_stakes: dict[str, ScoreStake]


class PredictView(Endpoint):
    """Forecast a match.

    The answer has each side's chance of winning, the match's quality, and what each player stands to gain or lose.
    `stakes` are in rating, and `scoreStakes` in the number that players see.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "sides": [[ANN], [BO]]})
    def post(self, body: PredictRequest) -> Forecast:
        body.check_roles(len(body.sides))
        keys = [key for side in body.sides for key in side]
        numbers = count()
        parties = merge_parties(_numbered("parties", body.parties, keys))
        sides = [[Seat(next(numbers)) for _ in side] for side in body.sides]
        for seat in chain.from_iterable(sides):
            seat.party = parties[seat.player][0] if seat.player in parties else None
        match = Result(sides, [1] * len(sides))
        match.map, match.roles = tidy_setting(body.map, body.roles)
        entrants = read_entrants(self.caller.owner_id, body.playlist, keys)
        entrants.check_are_distinct("sides")
        odds = predict(entrants, match)
        season = entrants.playlist.generation.season
        at_stake = stakes(entrants.engine, match, dict(enumerate(entrants.skills)), entrants.now, season)
        return Forecast(
            *odds,
            spread=spread_of([skill.rating for skill in entrants.skills]),
            stakes={key: at_stake[number].of_the_rating for number, key in enumerate(keys)},
            score_stakes={key: at_stake[number].of_the_score for number, key in enumerate(keys)},
        )


class BalanceRequest(ForecastRequest):
    players: Annotated[list[PlayerKey], Meta(min_length=2, max_length=MAX_PLAYERS)]
    teams: Annotated[int, Meta(ge=2, le=64, description="The default is the playlist's number.")] | None = None
    apart: Annotated[list[Pair], Meta(max_length=1000, description="Each pair is on different sides.")] = []
    alternatives: Annotated[int, Meta(ge=1, le=10)] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.players = [player_key(f"players[{index}]", key) for index, key in enumerate(self.players)]
        for index, key in enumerate(self.players):
            if self.players.index(key) < index:
                raise FieldProblem(f"players[{index}]", "is listed twice")


class BalanceOption(Shape):
    sides: list[list[str]]
    win: list[float]
    quality: float
    spread: Spread


class Balance(Answer):
    options: list[BalanceOption]
    spread: Spread
    banned: Banned


class BalanceView(Endpoint):
    """Split players into fair sides.

    The fairest option is first, with the figures that `rating/predict` gives for it. Sides differ in size by at most
    one. Among splits of about equal quality, those that spread newcomers and the strongest players are preferred.

    A party stays on one side. With `roles`, each option's sides are in that order.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "players": [ANN, BO, CY, "example-di"], "apart": [[ANN, BO]], "alternatives": 2})
    def post(self, body: BalanceRequest) -> Balance:
        entrants = read_entrants(self.caller.owner_id, body.playlist, body.players)
        entrants.check_are_distinct("players")
        teams = body.teams or entrants.playlist.teams
        rules = entrants.engine.rules
        body.check_roles(teams)
        if teams > rules.max_sides:
            raise invalid("teams", f"must be two, because {rules.model} rates two sides")
        if teams > len(body.players):
            raise invalid("players", f"are too few for {teams} teams")
        parties = _numbered("parties", body.parties, body.players)
        apart = _numbered("apart", body.apart, body.players)
        splitter = Splitter(len(body.players), teams, parties, apart)
        spread = spread_of([skill.rating for skill in entrants.skills])
        options = []
        for option in balance(entrants, splitter, body.alternatives, *tidy_setting(body.map, body.roles)):
            sides = [[body.players[index] for index in side] for side in option.sides]
            options.append(BalanceOption(sides, *option.odds, spread))
        return Balance(options, spread, banned_among(self.caller.owner_id, body.players))
