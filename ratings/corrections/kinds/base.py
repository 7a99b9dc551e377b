from collections.abc import Collection, Iterable
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import msgspec

from integrations import database
from integrations.models import Owner
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.corrections.outcomes import Outcome
from ratings.corrections.previews import Preview
from ratings.corrections.workspace import Workspace
from ratings.engines.base import Result
from ratings.events.facts import CorrectionApplied, Fact, as_row, write_events
from ratings.models import Correction, Job

# `ratings.apps` fills this in.
KINDS: dict[str, type["CorrectionKind"]] = {}


class Eraser(Protocol):
    def text(self, text: str) -> str: ...

    def tags(self, result: Result | None) -> bool:
        """Change the result's tags, and return whether that made a difference."""


class Effect(NamedTuple):
    """What some corrections, which were applied together, did."""

    moved: int = 0
    # Matches from this time on may read differently.
    changed_from: int | None = None


NO_EFFECT = Effect()


class CorrectionKind(msgspec.Struct, omit_defaults=True):
    """A subclass's fields are a correction's arguments, and its methods are all that is particular to that kind."""

    name: ClassVar[Correction.Kind]
    # What Discord tells players. If empty, they are told nothing.
    announcement: ClassVar[str] = ""
    # The reason that a player's log gives for why their rating moved.
    reason_in_the_log: ClassVar[str] = "Results were corrected"
    # The rebuild announces some kinds itself, as a match or as a season's end.
    has_its_own_event: ClassVar[bool] = False
    previews_the_board: ClassVar[bool] = False
    outcome_type: ClassVar[type[Outcome]] = Outcome
    job_kind: ClassVar[Job.Kind] = Job.Kind.REBUILD

    @classmethod
    def read(cls, correction: Correction) -> Self:
        return msgspec.convert(correction.arguments, cls)

    def arguments(self) -> dict[str, Any]:
        stored: dict[str, Any] = msgspec.to_builtins(self)
        return stored

    def draft(self, scope: Playlist | Owner, **fields: Any) -> Correction:
        where = {"owner_id": scope.owner_id, "playlist": scope} if isinstance(scope, Playlist) else {"owner": scope}
        return Correction(kind=self.name, arguments=self.arguments(), **where, **fields)

    def earlier_job(self, correction: Correction) -> Job | None:
        """Return the job of an earlier request for the same thing, or refuse what the ledger now rules out."""
        return None

    def on_request(self, correction: Correction) -> None:
        """Get a draft ready to be applied. The caller holds the owner's lock exclusively."""

    def plan(self, correction: Correction, workspace: Workspace) -> None:
        """Put what the correction changes into the workspace. Its preview and its rebuild both call this."""
        raise NotImplementedError

    def preview(self, correction: Correction, preview: Preview) -> Outcome:
        self.plan(correction, preview)
        return preview.outcome(with_board=self.previews_the_board)

    def events(self, correction: Correction, effect: Effect) -> list[Fact]:
        assert correction.job_id
        if self.has_its_own_event:
            return []
        about = (correction.entry_id, correction.player_id)
        return [CorrectionApplied(self.name.value, correction.job_id, *about, effect.moved, effect.changed_from)]

    def describe(self, correction: Correction) -> str:
        """Tell staff what the correction concerns, unless that is one match."""
        return "The playlist"

    def players(self, correction: Correction) -> set[int]:
        return {correction.player_id} if correction.player_id else set()

    def entries(self, correction: Correction) -> Collection[int]:
        """Return the ids of the entries that the correction names. What it did to others is in their revisions."""
        return [correction.entry_id] if correction.entry_id else []

    def scrub(self, eraser: Eraser) -> None:
        """Take an erased player out of any text among the arguments."""


def register(*kinds: type[CorrectionKind]) -> None:
    for kind in kinds:
        if kind.name in KINDS:
            raise ValueError(f"{kind.name} is already a kind of correction.")
        KINDS[kind.name] = kind


def kinds_with_text() -> list[str]:
    return [name for name, kind in KINDS.items() if kind.scrub is not CorrectionKind.scrub]


def playlist_of(correction: Correction) -> Playlist:
    """Read the playlist of a correction that has one, with its rules and its generation as they are now."""
    assert correction.playlist_id
    return playlists().get(pk=correction.playlist_id)


def kind_of(correction: Correction) -> CorrectionKind:
    return KINDS[correction.kind].read(correction)


def announce_corrections(corrections: Iterable[Correction], effect: Effect = NO_EFFECT) -> None:
    """Write the events of corrections that have been applied. The caller holds the owner's lock exclusively."""
    now = database.clock()
    write_events(
        [
            as_row(fact, correction.owner_id, correction.playlist_id, now)
            for correction in corrections
            for fact in kind_of(correction).events(correction, effect)
        ]
    )
