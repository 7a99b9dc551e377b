"""Say what stands out in a playlist's figures, and what to do about it."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from django.conf import settings
from django.urls import reverse

from playlists.models import Playlist
from playlists.rules.adaptive_team import AdaptiveTeamRules
from ratings.analysis.fair_play.weeks import WEEKS_SHOWN, Week
from ratings.analysis.fair_play.wins import Wins, name_of
from ratings.engines import engine_for

FEWEST_MATCHES = 50
FEWEST_PLAYERS = 30
MANY_LOPSIDED = 0.4
# Where each remedy is, as the name of a playlist's page in the admin and the words of a link to it.
EVALUATE = ("evaluate", "Evaluate the playlist")
SETTINGS = ("change", "Open the playlist's settings")
FIGURES = ("health", "See the figures")
DIVISIONS = ("draw-lines", "Draw the divisions")


class Finding(NamedTuple):
    text: str
    advice: str
    # None if nothing needs doing.
    remedy: tuple[str, str] | None = None
    # Most ladders without a matchmaker have it, so it is no reason for a notice.
    is_usual: bool = False

    def url(self, playlist: Playlist) -> str | None:
        return self.remedy and reverse(f"admin:playlists_playlist_{self.remedy[0]}", args=[playlist.pk])

    def in_words(self, playlist: Playlist) -> str:
        link = f" {self.remedy[1]}: {settings.PUBLIC_URL}{self.url(playlist)}" if self.remedy else ""
        return f"{self.text} {self.advice}{link}"


def findings_in(playlist: Playlist, weeks: Sequence[Week], wins: list[Wins]) -> list[Finding]:
    if sum(week.matches for week in weeks) < FEWEST_MATCHES:
        return []
    return [*_about_matches(weeks), *_about_wins(wins), *_about_players(playlist, weeks[-WEEKS_SHOWN:])]


def lopsided_share(weeks: Sequence[Week]) -> float | None:
    matches = sum(week.matches for week in weeks if week.lopsided is not None)
    return sum(week.lopsided or 0 for week in weeks) / matches if matches else None


def unseen(playlist: Playlist, weeks: Sequence[Week]) -> list[str]:
    """Say what Health cannot see, because no match says it."""
    sent = {detail for week in weeks for detail in week.details}
    for tally in (tally for week in weeks for tally in week.tallies):
        sent.add(tally.by)
    if any(week.with_a_leaver for week in weeks):
        sent.add("leaver")
    needed = {
        "scores": "No match has scores, so a close match and a rout look the same.",
        "stats": "No player has stats, so padding cannot be seen, and a second account shows only in its results.",
        "map": "No match has a map, so a map that favours one side cannot be seen.",
        "role": "No match has roles, so an advantage of attacking, or of moving first, cannot be seen.",
        "party": "No player has a party, so what a party is worth cannot be seen.",
        "character": "No player has a character, so a character that is too strong cannot be seen.",
        "leaver": "No player is marked as a leaver, so leaving cannot be seen.",
        "tags": "No match has tags, so the tables cannot be split by patch or by region.",
    }
    missing = [sentence for detail, sentence in needed.items() if detail not in sent]
    rules = playlist.rules
    if "stats" in sent and not (isinstance(rules, AdaptiveTeamRules) and any(rules.stat_weights.values())):
        missing.append(
            "The rules have no weights for stats, so reviews do not know which stats show skill, and use none."
        )
    return missing if weeks else []


def _about_matches(weeks: Sequence[Week]) -> Iterator[Finding]:
    lopsided = lopsided_share(weeks)
    if lopsided and lopsided >= MANY_LOPSIDED:
        text = f"Many matches are lopsided: about {lopsided:.0%} of them had a clear favourite."
        advice = "Put players of like ratings together, as the route rating/matchmake and a club night both do."
        yield Finding(
            text, f"{advice} An evaluation shows whether other rules would learn faster.", EVALUATE, is_usual=True
        )
    left = sum(week.with_a_leaver for week in weeks) / sum(week.matches for week in weeks)
    if left >= 0.1:
        text = f"Players often leave. {left:.0%} of the matches had a leaver."
        yield Finding(text, "Check that your servers do not drop players, and that leaving costs enough.", SETTINGS)


def _about_wins(wins: list[Wins]) -> Iterator[Finding]:
    # One role's gain is another's loss, so only the gain is told.
    clear = [row for row in wins if row.is_clear and (row.won > row.expected or row.by == "character" or not row.name)]
    for row in sorted(clear, key=lambda row: -abs(row.won - row.expected))[:8]:
        record = f"{name_of(row)} won {row.won:.0%} of {row.sides:,} matches"
        text = f"{record}, where their ratings foretold {row.expected:.0%}."
        if row.is_allowed_for:
            yield Finding(text, "It is not in their ratings, because the rules already allow for it.")
        elif row.by == "character":
            yield Finding(text, "Ratings do not allow for characters, so look at its balance in your game.", FIGURES)
        elif row.by == "newcomers":
            yield Finding(text, "An evaluation finds where newcomers should start.", EVALUATE)
        elif not row.name:
            yield Finding(text, "Skill counts for more or less there than elsewhere. Look at that map.", FIGURES)
        else:
            yield Finding(text, "An evaluation measures this, and offers rules that allow for it.", EVALUATE)


def _about_players(playlist: Playlist, weeks: Sequence[Week]) -> Iterator[Finding]:
    # The latest week may not be over yet.
    whole_weeks = weeks[:-1]
    if len(whole_weeks) < 8 or min(week.active for week in whole_weeks[-8:-4]) < FEWEST_PLAYERS:
        return
    earlier, lately = (fmean(week.active for week in four) for four in (whole_weeks[-8:-4], whole_weeks[-4:]))
    if lately < earlier * 2 / 3:
        text = f"Fewer people are playing: {lately:,.0f} a week in the last four weeks, against {earlier:,.0f} before."
        yield Finding(text, "Check that all of your servers still file, and what changed in that week.", FIGURES)
    first, last = (fmean(week.mean_rating for week in four) for four in (whole_weeks[:4], whole_weeks[-4:]))
    # Where the rules give points for practice, the mean is meant to rise.
    if first - last >= 100 or (last - first >= 100 and not engine_for(playlist.rules).settling_games):
        verb = "risen" if last > first else "fallen"
        text = f"The mean rating of those who play has {verb} from {first:.0f} to {last:.0f}."
        yield Finding(text, "Check that the divisions still have the shares that you want.", DIVISIONS)
    for name, players in whole_weeks[-1].divisions.items():
        if players >= max(FEWEST_PLAYERS, whole_weeks[-1].active * 2 / 3):
            share = players / whole_weeks[-1].active
            text = f"One division is crowded. {share:.0%} of last week's players were in {name}."
            yield Finding(text, "Give each division its share of the players.", DIVISIONS)
