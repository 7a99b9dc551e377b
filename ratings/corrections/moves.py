from collections.abc import Collection, Iterator

from msgspec import Struct

from integrations.database import RowWriter, delete_in_chunks, in_batches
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
    division_before: str | None
    division: str | None
    job_id: int = 0


write_moves = RowWriter(RatingMove, Move)


def moves_of(plan: Plan, players: Collection[int], standings: Standings) -> Iterator[Move]:
    old_rules, new_rules = (book.rule_sets[-1].rules for book in (RuleBook.of(plan.published), plan.ledger.rule_book))
    for batch in in_batches(sorted(players)):
        rows = Rating.objects.as_of(plan.published).filter(player__in=batch)
        published = {
            player: (rating, old_rules.division(score, held))
            for player, rating, score, held in rows.values_list("player", "rating", "score", "held")
        }
        for player in batch:
            before, division_before = published.get(player, (None, None))
            now = standings.get(player)
            after, division = (now.rating, new_rules.division(now.score, now.held)) if now else (None, None)
            if before != after or division_before != division:
                yield Move(plan.published.playlist_id, player, before, after, division_before, division)


def forget_moves(lease: Lease) -> None:
    for jobs in in_batches(job.pk for job in lease.jobs):
        delete_in_chunks(RatingMove.objects.filter(job_id__in=jobs))
