"""A void of a player's matches also covers those from before it that a file brings later."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from django.db.models import Q

from ratings.corrections.kinds import Ban
from ratings.corrections.plans import Plan
from ratings.corrections.workspace import Workspace
from ratings.ledger.results import decode_result
from ratings.models import Correction
from ratings.models.causes import Cause, VoidedBy

Kind = Correction.Kind


class StandingVoids:
    def __init__(self, workspace: Workspace, plan: Plan, an_import: Correction) -> None:
        self._workspace = workspace
        self._plan = plan
        self._at = an_import.at
        voids = Correction.objects.requested().filter(owner=workspace.owner_id, kind__in=[Kind.VOID, Kind.BAN])
        voids = voids.filter(Q(playlist=None) | Q(playlist=an_import.playlist_id), player__isnull=False)
        if an_import.job_id:
            voids = voids.filter(job__lt=an_import.job_id)
        self._by_person = defaultdict(list)
        for void in voids.order_by("job"):
            self._by_person[self._person(void.player_id or 0)].append(void)
        self._stands = cache(self._find_whether_it_stands)

    def covering(self, body: str, at: int) -> Iterator[tuple[Correction, Cause]]:
        for player in decode_result(body).players() if self._by_person else ():
            for void in self._by_person.get(self._person(player), ()):
                if at <= void.at and self._stands(void):
                    yield void, _cause_of(void)

    def _person(self, player: int) -> int:
        return self._workspace.aliases.get(player, player)

    def _find_whether_it_stands(self, void: Correction) -> bool:
        cause = _cause_of(void)
        if void.kind == Kind.BAN:
            if not Ban.read(void).with_matches:
                return False
            if any(ban.source == void.pk for ban in self._workspace.bans.of(cause.player, self._at)):
                return True
        voided = void.revisions.filter(playlist=self._plan.published.playlist_id).values_list("entry", flat=True)
        return any(cause in self._plan.state_of(entry_id).causes for entry_id in voided)


def _cause_of(void: Correction) -> Cause:
    return Cause(VoidedBy.A_BAN if void.kind == Kind.BAN else VoidedBy.A_PLAYER, void.pk, void.player_id or 0)
