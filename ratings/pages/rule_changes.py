from itertools import pairwise
from typing import NamedTuple

from playlists.models import Playlist, RuleSet
from playlists.rule_text import explained_differences, label_of
from ratings.ledger.rule_book import RuleBook
from ratings.models import Correction

MOST_SHOWN = 10


class RuleChange(NamedTuple):
    at: int
    is_a_rerating: bool
    # Why the settings changed, if they came from a fit.
    reason: str
    # For each changed setting: the change, and what the setting does.
    settings: list[tuple[str, str]]


def rule_changes(playlist: Playlist) -> list[RuleChange]:
    """Return the changes, newest first, back to the last re-rating. No match is rated under older rules."""
    first, *later = RuleBook.of(playlist.generation).rule_sets
    versions = [*_replaced_by_a_rerating(first), first, *later][-MOST_SHOWN - 1 :]
    changes = [
        RuleChange(new.since, new is first, new.reason, _for_players(old, new)) for old, new in pairwise(versions)
    ]
    return [change for change in reversed(changes) if change.settings or change.is_a_rerating]


def _for_players(old: RuleSet, new: RuleSet) -> list[tuple[str, str]]:
    """A fit's reason says what its settings mean. Settings that only steer the tuning are left out."""
    return [
        (line, "" if new.reason else meaning)
        for line, meaning in explained_differences(old.rules, new.rules)
        if line.partition(":")[0] not in map(label_of, ("keptSettings", "ignoredStats"))
    ]


def _replaced_by_a_rerating(first: RuleSet) -> list[RuleSet]:
    # An import into an empty playlist also replaces its rules, but players need not be told of that.
    reratings = Correction.objects.filter(playlist=first.playlist_id, kind=Correction.Kind.RERATE, at=first.since)
    earlier = RuleSet.objects.filter(playlist=first.playlist_id, id__lt=first.pk).order_by("-id")
    return list(earlier[:1]) if reratings.exists() else []
