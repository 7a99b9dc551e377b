from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

from integrations import database
from integrations.api.decoding import one_of, pattern
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, Body, WriteAnswer
from integrations.models import Scope
from playlists.lookup import find_playlist
from ratings.analysis.fair_play.findings import FIGURES, Finding
from ratings.analysis.fair_play.flags import no_flag, resolve
from ratings.analysis.fair_play.health import Checkup, Health
from ratings.analysis.fair_play.listing import ListedFlag, listed, page_of_flags
from ratings.analysis.tuning.jobs import evaluation_with_better_rules
from ratings.api.examples import PLAYLIST
from ratings.api.moderation import Actor, CorrectionView
from ratings.api.shapes import Limit, PlaylistQuery
from ratings.filing.submissions import Reason
from ratings.models import Flag


class FlagsQuery(PlaylistQuery):
    state: Annotated[str, one_of(*Flag.State.values)] = Flag.State.OPEN.value
    limit: Limit = 50
    cursor: Annotated[str, pattern(r"^[0-9]{1,15}_[0-9]{1,18}$", "must be the next of an earlier answer")] | None = None


class Flags(Answer):
    flags: list[ListedFlag]
    next: str | None


class FlagsView(Endpoint):
    """List the signs of abuse that reviews have found, the worst first.

    A flag is evidence for a moderator. It proves nothing by itself, and changes no rating.
    """

    required_scope = Scope.RATING_MODERATE

    @operation(example=PLAYLIST)
    def get(self, query: FlagsQuery) -> Flags:
        with database.snapshot():
            flags = find_playlist(self.caller.owner_id, query.playlist).flags.filter(state=query.state)
            page, following = page_of_flags(flags, query.cursor, query.limit)
            return Flags(listed(page), following)


class ResolveRequest(Body):
    flag: Annotated[int, Meta(ge=1, le=2**62)]
    state: Annotated[str, one_of(Flag.State.CONFIRMED.value, Flag.State.DISMISSED.value)]
    reason: Reason
    actor: Actor | None = None


class ResolveView(CorrectionView):
    """Take a flag out of the queue, as confirmed or dismissed.

    This changes no rating. The flag comes back only if its run goes on.
    """

    @operation(example={"flag": 1, "state": "dismissed", "reason": "They are brothers."}, once=True)
    def post(self, body: ResolveRequest) -> WriteAnswer:
        flags = Flag.objects.filter(playlist__owner=self.caller.owner_id, playlist__being_deleted=False)
        flag = flags.filter(pk=body.flag).first()
        if flag is None:
            raise no_flag()
        resolve(flag, body.state, actor=self.actor(body.actor), reason=body.reason)
        return WriteAnswer()


class HealthQuery(PlaylistQuery):
    split_by: Annotated[str, Meta(max_length=64, description="Split `wins` by the values of this tag.")] | None = None


class HealthAnswer(Health):
    ok: bool = True


class HealthView(Endpoint):
    """Read the figures of a playlist's health page, as of its last review."""

    required_scope = Scope.RATING_MODERATE

    @operation(example=PLAYLIST)
    def get(self, query: HealthQuery) -> HealthAnswer:
        playlist = find_playlist(self.caller.owner_id, query.playlist)
        health = Checkup(playlist).health(query.split_by)
        if evaluation := evaluation_with_better_rules(playlist):
            better = Finding("Tuned rules would clearly make fairer matches.", evaluation.result["verdict"], FIGURES)
            health.findings.insert(0, better.in_words(playlist))
        return HealthAnswer(**asdict(health))
