from typing import Annotated, Any

from msgspec import Meta

from integrations import database
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import MILLISECONDS_FROM, Answer, Body, PlayerKey, WriteAnswer
from integrations.audit import Topic, audit
from integrations.models import Scope
from integrations.refusal import invalid
from integrations.times import SECOND
from ratings.api.examples import BO
from ratings.api.moderation import Accepted, CorrectionView, ModeratorsRequest
from ratings.api.shapes import PlayerQuery
from ratings.corrections import kinds
from ratings.filing.submissions import Reason
from ratings.ledger.roster import find_player
from ratings.lifecycle.personal_data import personal_data
from ratings.models import Player

RESTORE_HELP = "With false, the matches stay voided. With true, those of bans that have already ended are restored too."


class PlayerRequest(ModeratorsRequest):
    player: PlayerKey
    reason: Reason


class BanRequest(PlayerRequest):
    until: Annotated[float, Meta(ge=0, le=1e30, description="The ban ends at this time, in Unix seconds.")] | None = (
        None
    )
    void_matches: Annotated[bool, Meta(description="This voids their matches so far, on every playlist.")] = False


class BanView(CorrectionView):
    """Take away a player's rank on every board.

    `rating/players` and `rating/balance` then list them as `banned`, so that your matchmaker can refuse them. A match
    that is filed for them is still rated. With several bans, they are banned until the last one ends.
    """

    @operation(example={"player": BO, "reason": "They used an aimbot."}, status=202, once=True)
    def post(self, body: BanRequest) -> Accepted:
        until = None if body.until is None else round(body.until) * SECOND
        if until is not None and until >= MILLISECONDS_FROM * SECOND:
            raise invalid("until", "looks like milliseconds; send Unix seconds")
        if until is not None and until <= database.clock():
            raise invalid("until", "must be in the future")
        person = find_player(self.caller.owner_id, body.player).person
        ban = kinds.Ban(with_matches=body.void_matches, until=until)
        return self.accept(ban.draft(person.owner, player=person), body, body.reason)


class UnbanRequest(PlayerRequest):
    restore_matches: Annotated[bool, Meta(description=RESTORE_HELP)] | None = None


class UnbanView(CorrectionView):
    """Lift a player's bans, and restore the matches that those voided."""

    @operation(example={"player": BO, "reason": "Their appeal succeeded."}, status=202, once=True)
    def post(self, body: UnbanRequest) -> Accepted:
        person = find_player(self.caller.owner_id, body.player).person
        lift = kinds.LiftBan(with_matches=body.restore_matches is not False, of_ended_bans=bool(body.restore_matches))
        return self.accept(lift.draft(person.owner, player=person), body, body.reason)


class HideRequest(Body):
    player: PlayerKey
    hidden: bool


class HideView(Endpoint):
    """Hide a player's name from the pages and the API, or show it again.

    They keep their place on every board.
    """

    required_scope = Scope.RATING_MODERATE

    @operation(example={"player": BO, "hidden": False}, once=True)
    def post(self, body: HideRequest) -> WriteAnswer:
        with database.owner_transaction(self.caller.owner_id, exclusive=False):
            person = find_player(self.caller.owner_id, body.player).person
            if Player.objects.filter(pk=person.pk).exclude(hidden=body.hidden).update(hidden=body.hidden):
                text = f"{'Hid' if body.hidden else 'Showed'} a player's name."
                audit(person, self.caller.actor, Topic.CORRECTIONS, text, player_id=person.pk)
        return WriteAnswer()


class PersonalData(Answer):
    player: dict[str, Any]
    playlists: list[dict[str, Any]]
    corrections: list[dict[str, Any]]
    flags: Annotated[list[dict[str, Any]], Meta(description="Decide for yourself whether to pass these on.")]


class ExportView(Endpoint):
    """Read all that is held on one player, for an access request.

    It has no other player's key or name.
    """

    required_scope = Scope.RATING_MODERATE

    @operation(example={"player": BO})
    def get(self, query: PlayerQuery) -> PersonalData:
        return PersonalData(**personal_data(find_player(self.caller.owner_id, query.player), self.caller.actor))
