from typing import Annotated, Any

from msgspec import UNSET, Meta

from integrations.api import decoding
from integrations.api.endpoint import Endpoint, check_clock, operation
from integrations.api.errors import as_failure
from integrations.api.rate_limit import count_request
from integrations.api.refusal_log import record_refusal
from integrations.api.unknown_fields import ignored_fields
from integrations.api.wire import Answer, Body, Failure, described_as
from integrations.models import Scope
from integrations.refusal import Refusal, invalid
from ratings.api.examples import RESULT
from ratings.filing.answers import Filed
from ratings.filing.storing import Filer
from ratings.filing.submissions import Submission
from ratings.filing.submitting import file_match, file_matches

MAX_MATCHES = 100


class FilingView(Endpoint):
    required_scope = Scope.RATING_WRITE

    @property
    def filer(self) -> Filer:
        caller = self.caller
        return Filer(caller.owner_id, caller.actor, any_age=Scope.RATING_MODERATE in caller.scopes)


class SubmitView(FilingView):
    """File one finished match.

    The lower placement wins. Sending it again is safe: the same result under the same `matchId` changes nothing and
    is answered with `"duplicate": true`. Another result or another score under that id is a 409.

    To file a result late, give its `playedAt`: up to 7 days ago, or earlier with `RATING_MODERATE`. If later
    matches have to be rated again for it, the answer has a `job`, which this credential can follow.
    """

    @operation(example=RESULT)
    def post(self, body: Submission) -> Filed:
        _refuse_dry_run(self.request.data)
        filed = file_match(self.filer, body, self.nonce)
        filed.ignored = ignored_fields(self.request.data, body) or UNSET
        return filed


class Submissions(Body):
    # Each match is decoded by itself, so that a bad one does not refuse the whole request.
    matches: Annotated[list[Annotated[Any, described_as(Submission)]], Meta(max_length=MAX_MATCHES)]


class FiledMany(Answer):
    results: list[Annotated[Any, described_as(Filed, Failure)]]


class SubmitManyView(FilingView):
    """File up to 100 finished matches.

    They are rated in this order. `results` has, for each one, what `rating/submit` would have answered, so check the
    `ok` of each. A match that is refused stops no other. Each match counts against the rate limit.

    Send a match again later if its `code` is `rate_limited` or `import_pending`. Sending the whole request again is
    safe too, because the matches that were filed are answered as duplicates. So this route ignores every `nonce`.
    """

    @operation(example={"matches": [RESULT | {"matchId": "example-2"}, RESULT | {"matchId": "example-3"}]})
    def post(self, body: Submissions) -> FiledMany:
        _refuse_dry_run(self.request.data)
        admitted, over_the_limit = self._count(len(body.matches))
        decoded = list(map(_decode, body.matches[:admitted])) + over_the_limit
        outcomes = iter(file_matches(self.filer, [match for match in decoded if isinstance(match, Submission)]))
        results: list[Filed | Failure] = []
        for sent, match in zip(body.matches, decoded, strict=True):
            if isinstance(match, Refusal):
                results.append(self._refuse(match, sent))
                continue
            outcome = next(outcomes)
            if isinstance(outcome, Refusal):
                results.append(self._refuse(outcome, sent))
            else:
                outcome.ignored = ignored_fields(sent, match) or UNSET
                results.append(outcome)
        return FiledMany(results)

    def _count(self, matches: int) -> tuple[int, list[Refusal]]:
        """Return how many matches are within the rate limit, and a refusal for each of the rest."""
        # The request itself has already been counted, and stands for the first match.
        for admitted in range(1, matches):
            try:
                count_request(self.caller)
            except Refusal as refusal:
                return admitted, [refusal] * (matches - admitted)
        return matches, []

    def _refuse(self, refusal: Refusal, sent: object) -> Failure:
        record_refusal(self.request._request, refusal, sent or {})
        if refusal.retry_after:
            self.headers["Retry-After"] = str(refusal.retry_after)
        return as_failure(refusal)


def _refuse_dry_run(sent: Any) -> None:
    """Filing ignores unknown fields, but to ignore this one would file a match that was meant as a trial."""
    if sent.get("dryRun") not in (None, False):
        raise invalid(
            "dryRun", "cannot be used to file a match. Use rating/predict to learn what a result would change"
        )


def _decode(sent: object) -> Submission | Refusal:
    if not isinstance(sent, dict):
        return invalid("Each match", "must be an object")
    try:
        _refuse_dry_run(sent)
        submission = decoding.convert(sent, Submission)
        check_clock(submission.ts)
    except Refusal as refusal:
        return refusal
    return submission
