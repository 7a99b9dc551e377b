from django.utils import timezone

from integrations import database
from integrations.times import to_datetime
from ratings.corrections.kinds.base import CorrectionKind
from ratings.corrections.kinds.matches import Void
from ratings.corrections.workspace import Workspace
from ratings.events.facts import BanChanged, Fact, as_row, write_events
from ratings.models import Correction, Job, Player


class Ban(CorrectionKind):
    name = Correction.Kind.BAN
    announcement = "A banned player's results were voided"

    # If false, no match is voided or restored.
    with_matches: bool = True
    until: int | None = None

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        assert correction.player_id
        if self.with_matches:
            Void().plan(correction, workspace)
        workspace.player_fields[correction.player_id, "banned"] = self.name == Correction.Kind.BAN
        workspace.player_fields[correction.player_id, "banned_until"] = self.until

    def events(self, correction: Correction, moved: int) -> list[Fact]:
        assert correction.player_id
        assert correction.job_id
        changed = BanChanged(correction.player_id, correction.job_id, self.name == Correction.Kind.BAN, self.until)
        return [changed, *(super().events(correction, moved) if self.with_matches else ())]

    def describe(self, correction: Correction) -> str:
        until = f", until {to_datetime(self.until):%Y-%m-%d %H:%M} UTC" if self.until else ""
        matches = ", with their matches on every playlist" if self.with_matches else ""
        return f"{correction.player}{until}{matches}"


class LiftBan(Ban):
    name = Correction.Kind.UNBAN
    announcement = "A ban was lifted and that player's results were restored"


def ban_voided_matches(person: Player) -> bool:
    """Tell whether any ban has voided this player's matches since a ban of theirs was last lifted."""
    keys = person.ids_of_all_keys()
    bans = Correction.objects.requested().filter(player__in=keys, kind__in=[Ban.name, LiftBan.name])
    for correction in bans.order_by("-job"):
        if correction.kind == LiftBan.name:
            break
        if Ban.read(correction).with_matches:
            return True
    return False


def end_bans(now: int) -> None:
    """Lift the bans whose time is up. The matches that they voided stay voided."""
    due = Player.objects.filter(banned_until__lte=now, owner__being_deleted=False)
    for player in due.select_related("owner"):
        with database.owner_transaction(player.owner_id, exclusive=True):
            if not due.filter(pk=player.pk).update(banned=False, banned_until=None):
                continue
            done = Job.objects.create(
                kind=Job.Kind.REBUILD, owner=player.owner, state=Job.State.DONE, progress=1, finished_at=timezone.now()
            )
            lift = LiftBan(with_matches=False)
            record = lift.draft(player.owner, player=player, actor="the calendar", at=now, job=done)
            record.reason = "The ban's time was up."
            record.save()
            write_events([as_row(fact, player.owner_id, None, now) for fact in lift.events(record, moved=0)])
