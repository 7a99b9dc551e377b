from collections.abc import Collection, Iterator

from msgspec import Struct

from integrations.database import OneOf, RowWriter, delete_in_chunks, in_batches
from ratings.corrections.plans import Plan
from ratings.jobs.leases import Lease
from ratings.ledger.applying import Standings
from ratings.ledger.rule_book import RuleBook
from ratings.models import Rating, RatingMove


class Move(Struct, gc=False):
    """The columns of a `RatingMove`. A rating of None means that the player has none."""

    playlist_id: int
    player_id: int
    before: float | None
    after: float | None
    score_before: float | None
    score: float | None
    division_before: str | None
    division: str | None
    job_id: int = 0

    def numbers(self, *, by_score: bool) -> tuple[float | None, float | None]:
        """Return the score or else the rating, before and after."""
        return (self.score_before, self.score) if by_score else (self.before, self.after)


write_moves = RowWriter(RatingMove, Move)


def moves_of(plan: Plan, players: Collection[int], standings: Standings) -> Iterator[Move]:
    old_rules = RuleBook.of(plan.published).latest
    new_rules = plan.ledger.rule_book.latest
    has_points = old_rules.rank_points or new_rules.rank_points
    for batch in in_batches(sorted(players)):
        rows = Rating.objects.as_of(plan.published).filter(OneOf("player", batch))
        published = {
            player: (rating, score, old_rules.division(score, held))
            for player, rating, score, held in rows.values_list("player", "rating", "score", "held")
        }
        for player in batch:
            before, score_before, division_before = published.get(player, (None, None, None))
            after = score = division = None
            if now := standings.get(player):
                after, score, division = now.rating, now.score, new_rules.division(now.score, now.held)
            if before != after or division_before != division or (has_points and score_before != score):
                playlist_id = plan.published.playlist_id
                yield Move(playlist_id, player, before, after, score_before, score, division_before, division)


def forget_moves(lease: Lease) -> None:
    for jobs in in_batches(job.pk for job in lease.jobs):
        delete_in_chunks(RatingMove.objects.filter(job_id__in=jobs))
