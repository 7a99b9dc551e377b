from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Annotated

import msgspec
from msgspec import Meta

from integrations.api.wire import Shape
from integrations.refusal import Refusal
from integrations.times import SECOND
from playlists.models import Playlist
from ratings.analysis.fair_play.findings import findings_in, lopsided_share, unseen
from ratings.analysis.fair_play.tallies import Tally
from ratings.analysis.fair_play.weeks import EVENNESS_BANDS, WEEKS_SHOWN, Week
from ratings.analysis.fair_play.wins import Wins, tallies_by_tag, wins_in
from ratings.models import Review

# A quiet playlist's report reaches further back than the weeks that it shows, until it has this many matches.
ENOUGH_MATCHES = 3000
# A split table has the latest values of its tag.
VALUES_SHOWN = 12

Lopsided = Annotated[float, Meta(description="By hindsight, one side had more than a 65% chance in this share.")]


class Evenness(Shape):
    from_chance: Annotated[float, Meta(description="By hindsight, the favourite's chance was up to a tenth more.")]
    matches: int


class HealthWeek(Shape):
    start: int
    matches: int
    lopsided: Lopsided | None
    with_leaver: int
    active_players: int
    new_players: int
    mean_rating: float
    divisions: dict[str, int]


class Health(Shape):
    reviewed_at: int | None
    since: Annotated[int, Meta(description="`matches`, `evenness` and `wins` count from this time.")] | None
    matches: int
    findings: list[str]
    unseen: Annotated[list[str], Meta(description="These say what cannot be seen, because it is not sent.")]
    lopsided: Lopsided | None
    evenness: list[Evenness]
    wins: list[Wins]
    tags: Annotated[list[str], Meta(description="`splitBy` can name one of these.")]
    weeks: Annotated[list[HealthWeek], Meta(description="These are the latest 26 weeks that had a match.")]


class Checkup:
    """A playlist's figures, as of its last review."""

    def __init__(self, playlist: Playlist, review: Review | None = None) -> None:
        self.playlist = playlist
        self.review = review or Review.objects.filter(playlist=playlist).first() or Review()
        self.weeks = weeks = msgspec.convert(self.review.weeks, list[Week])
        while len(weeks) > WEEKS_SHOWN and sum(week.matches for week in weeks[1:]) >= ENOUGH_MATCHES:
            del weeks[0]
        self.wins = wins_in(tally for week in weeks for tally in week.tallies)
        self.findings = findings_in(playlist, weeks, self.wins)

    def first_to_act_on(self) -> str:
        pressing = [finding.text for finding in self.findings if finding.remedy and not finding.is_usual]
        return pressing[0] if pressing else ""

    @cached_property
    def by_tag(self) -> dict[str, dict[str, list[Tally]]]:
        return tallies_by_tag(self.playlist, self.weeks)

    def health(self, split_by: str | None = None) -> Health:
        weeks, wins = self.weeks, self.wins
        if split_by is not None:
            if split_by not in self.by_tag:
                raise Refusal(
                    400, "invalid_field", "splitBy: no reviewed match has this tag, or it has too many values."
                )
            latest = list(self.by_tag[split_by].items())[-VALUES_SHOWN:]
            wins = [row for value, tallies in latest for row in wins_in(tallies, value)]
        return Health(
            reviewed_at=int(self.review.reviewed_at.timestamp()) if self.review.reviewed_at else None,
            since=weeks[0].start // SECOND if weeks else None,
            matches=sum(week.matches for week in weeks),
            findings=[finding.in_words(self.playlist) for finding in self.findings],
            unseen=unseen(self.playlist, weeks),
            lopsided=lopsided_share(weeks),
            evenness=_evenness(weeks),
            wins=wins,
            tags=sorted(self.by_tag),
            weeks=list(map(_shown_week, weeks[-WEEKS_SHOWN:])),
        )


def _evenness(weeks: Sequence[Week]) -> list[Evenness]:
    estimates = [sum(week.evenness[band] for week in weeks) for band in range(len(EVENNESS_BANDS))]
    # Running totals are rounded, so that the bands add up to the matches.
    counts = [more - fewer for fewer, more in pairwise(map(round, accumulate(estimates, initial=0.0)))]
    return [Evenness(chance, count) for chance, count in zip(EVENNESS_BANDS, counts, strict=True)]


def _shown_week(week: Week) -> HealthWeek:
    return HealthWeek(
        start=week.start // SECOND,
        matches=week.matches,
        lopsided=lopsided_share([week]),
        with_leaver=week.with_a_leaver,
        active_players=week.active,
        new_players=week.new,
        mean_rating=week.mean_rating,
        divisions=week.divisions,
    )
