from typing import Annotated

from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, PlayerKey, player_key
from integrations.models import Scope
from ratings.api.examples import ANN, BO, PLAYLIST
from ratings.api.shapes import PlaylistBody
from ratings.filing.submissions import SIDE_COUNT, SIDE_SIZE, check_roster
from ratings.forecasts.predicting import Stake, predict_for_keys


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

    Gives each side's chance of winning, the match's quality, and what each player stands to gain or lose.
    """

    required_scope = Scope.RATING_READ

    @operation(example={**PLAYLIST, "sides": [[ANN], [BO]]})
    def post(self, body: PredictRequest) -> Forecast:
        return Forecast(*predict_for_keys(owner_id=self.caller.owner_id, playlist_slug=body.playlist, sides=body.sides))
