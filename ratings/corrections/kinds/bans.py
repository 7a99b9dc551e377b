from django.utils import timezone

from integrations import database
from integrations.times import to_datetime
from ratings.corrections.banning import update_banned
from ratings.corrections.kinds.base import CorrectionKind, Effect, announce_corrections
from ratings.corrections.merging import keys_of
from ratings.corrections.workspace import Workspace
from ratings.events.facts import BanChanged, Fact
from ratings.models import Correction, Job, Player, PlayerBan
from ratings.models.causes import Cause, VoidedBy

Kind = Correction.Kind


class Ban(CorrectionKind):
    name = Kind.BAN
    announcement = "A banned player's results were voided"

    # Void their matches so far, on every playlist.
    with_matches: bool = True
    until: int | None = None

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        assert correction.player_id
        ban = workspace.bans.add(correction.player_id, correction.pk or 0, self.until)
        for plan in workspace.plans_of_player(correction) if self.with_matches else ():
            plan.void_matches_of_player(correction, ban.cause)
            plan.reasons.add(Kind.VOID)

    def events(self, correction: Correction, effect: Effect) -> list[Fact]:
        assert correction.player
        assert correction.job_id
        # Another ban of theirs may last longer.
        person = correction.player.person
        until = person.banned_until if person.banned else self.until
        events: list[Fact] = [BanChanged(correction.player.pk, correction.job_id, True, until)]
        if self.with_matches:
            events += super().events(correction, effect)
        return events

    def describe(self, correction: Correction) -> str:
        until = f", until {to_datetime(self.until):%Y-%m-%d %H:%M} UTC" if self.until else ""
        matches = ", with their matches on every playlist" if self.with_matches else ""
        return f"{correction.player}{until}{matches}"


class LiftBan(CorrectionKind):
    """Lift all the bans that a player has."""

    name = Kind.UNBAN
    announcement = "A ban was lifted and that player's results were restored"

    # Restore the matches that those bans voided, and perhaps also those of bans that were already over.
    with_matches: bool = True
    of_ended_bans: bool = False

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        assert correction.player_id
        keys = keys_of(correction.player_id, workspace.aliases)
        lifted = {ban.source for ban in workspace.bans.of(correction.player_id, correction.at)}
        workspace.bans.lift(correction.player_id)

        def is_own(cause: Cause) -> bool:
            is_theirs = cause.by == VoidedBy.A_BAN and cause.player in keys
            return is_theirs and (self.of_ended_bans or cause.source in lifted)

        for plan in workspace.plans_of_player(correction) if self.with_matches else ():
            plan.restore(correction, plan.entries_that_may_list(keys), is_own)
            plan.reasons.add(Kind.RESTORE)

    def events(self, correction: Correction, effect: Effect) -> list[Fact]:
        assert correction.player_id
        assert correction.job_id
        events: list[Fact] = [BanChanged(correction.player_id, correction.job_id, False, None)]
        if correction.revisions.exists():
            events += super().events(correction, effect)
        return events

    def describe(self, correction: Correction) -> str:
        return f"{correction.player}{', with any matches that their bans voided' if self.with_matches else ''}"


def end_bans(now: int) -> None:
    """Lift the bans whose time is up. The matches that they voided stay voided."""
    due = PlayerBan.objects.filter(until__lte=now, owner__being_deleted=False)
    for ban in due.select_related("owner"):
        with database.owner_transaction(ban.owner_id, exclusive=True):
            deleted, _ = due.filter(pk=ban.pk).delete()
            person = Player.objects.get(pk=ban.player_id).person
            update_banned([person.pk])
            if not deleted or Player.objects.get(pk=person.pk).banned:
                continue
            done = Job.objects.create(
                kind=Job.Kind.REBUILD, owner=ban.owner, state=Job.State.DONE, progress=1, finished_at=timezone.now()
            )
            record = LiftBan(with_matches=False).draft(ban.owner, player=person, actor="the calendar", at=now, job=done)
            record.reason = "The ban's time was up."
            record.save()
            announce_corrections([record])
