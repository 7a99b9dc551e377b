"""File matches exactly once and in order, and answer for each one as if it had come alone."""

from collections.abc import Iterator, Sequence

from django.db import IntegrityError

from integrations import database
from integrations.api import nonces
from integrations.refusal import Refusal
from ratings.filing.answers import Filed
from ratings.filing.resends import answer_resend
from ratings.filing.storing import AnswerMaker, FiledBefore, Filer, MustGoAlone, store_matches
from ratings.filing.submissions import Submission

# The matches of one transaction list at most this many players, because other filings wait for it.
MOST_SEATS = 1000


def file_match(filer: Filer, submission: Submission, nonce: nonces.RequestNonce | None = None) -> Filed:
    def store(waiting: list[tuple[Submission, nonces.RequestNonce | None]]) -> list[AnswerMaker]:
        return store_matches(filer, [each for each, _ in waiting], [spent for _, spent in waiting if spent])

    try:
        kind = (filer, submission.playlist)
        make_answer = database.commit_in_a_group(filer.owner_id, kind, (submission, nonce), store)
    except (FiledBefore, IntegrityError, Refusal) as error:
        # The nonce is written last, but a spent one comes before whatever else is wrong.
        if not nonces.earlier_use(nonce) and not isinstance(error, FiledBefore):
            raise
        return answer_resend(filer.owner_id, submission)
    # The answer is built only now, when the locks are free.
    return make_answer()


def file_matches(filer: Filer, submissions: Sequence[Submission]) -> list[Filed | Refusal]:
    """Return what `file_match` would have returned or raised for each match, with far fewer transactions."""
    return [outcome for group in _groups(submissions) for outcome in _file_group(filer, group)]


def _groups(submissions: Sequence[Submission]) -> Iterator[list[Submission]]:
    """Split the matches into groups that can each share a transaction, and keep their order."""
    group: list[Submission] = []
    seats = 0
    for submission in submissions:
        size = sum(map(len, submission.sides))
        if group and seats + size > MOST_SEATS:
            yield group
            group = []
            seats = 0
        group.append(submission)
        seats += size
    if group:
        yield group


def _file_group(filer: Filer, group: list[Submission]) -> list[Filed | Refusal]:
    if len(group) == 1:
        try:
            return [file_match(filer, group[0])]
        except Refusal as refusal:
            return [refusal]
    try:
        # A group takes the owner's lock for itself, and no player's lock. So two groups cannot deadlock.
        with database.owner_transaction(filer.owner_id, exclusive=True):
            answers = store_matches(filer, group, locks_players=False)
    except (FiledBefore, MustGoAlone, Refusal):
        # Nothing was stored. Halving the group again and again leaves the match that stopped it on its own.
        middle = len(group) // 2
        return _file_group(filer, group[:middle]) + _file_group(filer, group[middle:])
    return [make_answer() for make_answer in answers]
