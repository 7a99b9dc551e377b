from typing import Annotated

from msgspec import Meta

from integrations.api.decoding import FieldProblem
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, PlayerKey, Shape, player_key
from integrations.models import Scope
from integrations.refusal import invalid
from ratings.api.examples import ANN, BO, CY, PLAYLIST
from ratings.api.shapes import PlaylistBody
from ratings.filing.submissions import MAX_PLAYERS, SIDE_COUNT, SIDE_SIZE, check_roster
from ratings.forecasts.balancing import balance
from ratings.forecasts.predicting import Stake, predict_for_keys, read_entrants
from ratings.forecasts.splits import Splitter


class PredictRequest(PlaylistBody):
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
    stakes: dict[str, Stake]


class PredictView(Endpoint):
    """Forecast a match.

    The answer has each side's chance of winning, the match's quality, and what each player stands to gain or lose.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "sides": [[ANN], [BO]]})
    def post(self, body: PredictRequest) -> Forecast:
        return Forecast(*predict_for_keys(owner_id=self.caller.owner_id, playlist_slug=body.playlist, sides=body.sides))


Keys = Annotated[list[PlayerKey], Meta(max_length=MAX_PLAYERS)]
Pair = Annotated[list[PlayerKey], Meta(min_length=2, max_length=2)]


class BalanceRequest(PlaylistBody):
    players: Annotated[list[PlayerKey], Meta(min_length=2, max_length=MAX_PLAYERS)]
    teams: Annotated[int, Meta(ge=2, le=64, description="The default is the playlist's number.")] | None = None
    parties: Annotated[list[Keys], Meta(max_length=MAX_PLAYERS, description="Each party stays on one side.")] = []
    apart: Annotated[list[Pair], Meta(max_length=1000, description="Each pair is on different sides.")] = []
    alternatives: Annotated[int, Meta(ge=1, le=10)] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.players = [player_key(f"players[{index}]", key) for index, key in enumerate(self.players)]
        for index, key in enumerate(self.players):
            if self.players.index(key) < index:
                raise FieldProblem(f"players[{index}]", "is listed twice")

    def numbered(self, field: str) -> list[list[int]]:
        """Return the groups in `parties` or `apart`, with each key replaced by its position in `players`."""
        groups = getattr(self, field)
        numbers = {key: number for number, key in enumerate(self.players)}
        for index, keys in enumerate(groups):
            if not all(key.strip() in numbers for key in keys):
                raise invalid(f"{field}[{index}]", "names somebody who is not among the players")
        return [[numbers[key.strip()] for key in keys] for keys in groups]


class BalanceOption(Shape):
    sides: list[list[str]]
    win: list[float]
    quality: float


class Balance(Answer):
    options: list[BalanceOption]


class BalanceView(Endpoint):
    """Split players into fair sides.

    The fairest option is first, with the figures that `rating/predict` gives for it. Sides differ in size by at most
    one. Among splits of about equal quality, those that spread newcomers and the strongest players are preferred.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "players": [ANN, BO, CY, "example-di"], "apart": [[ANN, BO]], "alternatives": 2})
    def post(self, body: BalanceRequest) -> Balance:
        entrants = read_entrants(self.caller.owner_id, body.playlist, body.players, "players")
        teams, rules = body.teams or entrants.usual_teams, entrants.engine.rules
        if teams > rules.max_sides:
            raise invalid("teams", f"must be two, because {rules.model} rates two sides")
        if teams > len(body.players):
            raise invalid("players", f"are too few for {teams} teams")
        splitter = Splitter(len(body.players), teams, body.numbered("parties"), body.numbered("apart"))
        options = []
        for option in balance(entrants, splitter, body.alternatives):
            sides = [[body.players[index] for index in side] for side in option.sides]
            options.append(BalanceOption(sides, *option.odds))
        return Balance(options)
