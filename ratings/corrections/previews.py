from collections.abc import Iterable

from integrations import database
from playlists.lookup import playlists
from playlists.models import Playlist, RuleSet
from ratings.corrections.moves import Move, moves_of
from ratings.corrections.outcomes import Outcome, Summary
from ratings.corrections.plans import FIRST_UNSAVED_ID, Plan
from ratings.corrections.summaries import divisions_after, new_leaders, summarize
from ratings.corrections.workspace import READING_SHARE, Versions, Workspace
from ratings.ledger.entries import Ledger, current_generation
from ratings.ledger.replay import Progress, Sink, no_progress
from ratings.models import Correction, Rating
from ratings.models.standings import ChangeRow


class _ChangedPlayers(Sink):
    def __init__(self) -> None:
        self.players: set[int] = set()

    def add_changes(self, changes: list[ChangeRow]) -> None:
        self.players.update(change.player_id for change in changes)


class Preview(Workspace):
    """A workspace that writes nothing. Use it within a snapshot."""

    def __init__(self, owner_id: int, progress: Progress = no_progress, *, lists_moves: bool = False) -> None:
        super().__init__(owner_id, progress)
        self.moves: list[Move] = []
        # What to call each player who has no row, by the id that stands in for them.
        self.newcomers: dict[int, str] = {}
        self._lists_moves = lists_moves
        self._outcome = Outcome()

    def new_plan(self, playlist_id: int) -> Plan:
        published = current_generation(playlist_id)
        return Plan(published, Ledger(published, self.aliases))

    def new_rule_sets(self, plan: Plan, versions: Versions, correction: Correction) -> list[RuleSet]:
        return [
            RuleSet(pk=pk, since=since, settings_json=rules.as_json())
            for pk, (rules, since) in enumerate(versions, FIRST_UNSAVED_ID)
        ]

    def add_result(self, correction: Correction, result: Outcome) -> None:
        self._outcome = result

    def outcome(self, *, with_board: bool = False) -> Outcome:
        affected = playlists().filter(id__in=self.affected_playlists())
        outcome = self._outcome
        outcome.playlists = [self._summary(playlist, with_board) for playlist in affected]
        shown = {player for summary in outcome.playlists for player in summary.player_ids()}
        outcome.newcomers = {player: self.newcomers[player] for player in shown & self.newcomers.keys()}
        return outcome

    def _summary(self, playlist: Playlist, with_board: bool) -> Summary:
        plan = self.plan(playlist.pk)
        changed = _ChangedPlayers()
        replay = plan.replay(now=database.clock(), merged=self.merged, sink=changed)
        done = READING_SHARE if plan.imported else 0
        replay.run(progress=lambda fraction: self.progress(done + (1 - done) * fraction))
        players = changed.players | {self.aliases.get(player, player) for player in plan.displaced} | self.merged
        moves: Iterable[Move] = moves_of(plan, players, replay.standings)
        if self._lists_moves:
            moves = list(moves)
            self.moves += moves
        numbers = ((move.player_id, *move.numbers(by_score=plan.follows_the_score)) for move in moves)
        summary = summarize(playlist, plan, numbers)
        if plan.closes_a_season:
            summary.divisions = divisions_after(playlist, replay.standings)
        summary.players = _count_with_newcomers(playlist, players & replay.standings.keys())
        if with_board:
            newly_banned = {ban.player_id for ban in self.bans.added}
            summary.leaders = new_leaders(playlist, replay, players, newly_banned)
            summary.unratable = replay.unratable_matches
        return summary


def _count_with_newcomers(playlist: Playlist, players: set[int]) -> int:
    ratings = Rating.objects.as_of(playlist.generation)
    already_rated = sum(ratings.filter(player__in=batch).count() for batch in database.in_batches(players))
    return int(ratings.count() + len(players) - already_rated)
