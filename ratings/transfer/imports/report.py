from dataclasses import dataclass, field

from ratings.transfer.records import (
    AdjustmentLine,
    CloseLine,
    FinalLine,
    FlagLine,
    Line,
    MatchLine,
    MergeLine,
    StartLine,
)

KEYS_WILL_DIFFER = (
    "Some of its players are new here, and have keys like those that Ladderkeep mints. If another app or server minted "
    "them, this one will mint different keys for the same people, who will then start again. To keep their keys, "
    "restore their organization from a backup instead."
)


@dataclass
class ImportReport:
    matches: int = 0
    players: int = 0
    duplicates: int = 0
    adjustments: int = 0
    seeds: int = 0
    starts: int = 0
    closes: int = 0
    final_results: int = 0
    merges: int = 0
    hidden: int = 0
    banned: int = 0
    rule_versions: int = 0
    # The next four count the entries of an earlier version of the file.
    edited: int = 0
    removed: int = 0
    restored: int = 0
    reordered: int = 0
    left_out: int = 0
    # New matches of players whose matches from that time have all been voided.
    voided: int = 0
    recorded: int = 0
    has_keys_from_elsewhere: bool = False
    skipped_rows: list[int] = field(default_factory=list)
    # Why the first rows were left out. These quote no cell, as it may name somebody who is later erased.
    reasons: list[str] = field(default_factory=list)

    @property
    def adds_anything(self) -> bool:
        added = (self.matches, self.adjustments, self.closes, self.merges, self.hidden, self.banned, self.rule_versions)
        revised = (self.edited, self.removed, self.restored, self.reordered)
        return any((*added, self.seeds, self.starts, self.final_results, *revised))

    def count(self, record: Line) -> None:
        """Count a record that the file adds."""
        match record:
            case MatchLine():
                self.matches += 1
            case CloseLine():
                self.closes += 1
            case AdjustmentLine(seed=None):
                self.adjustments += 1
            case AdjustmentLine():
                self.seeds += 1
            case FinalLine():
                self.final_results += len(record.rows)
            case StartLine():
                self.starts += 1
            case MergeLine():
                self.merges += 1
            case FlagLine():
                setattr(self, record.flag, getattr(self, record.flag) + 1)

    def summary(self, *, is_done: bool) -> str:
        extras = {
            "adjustment": self.adjustments,
            "seed": self.seeds,
            "start": self.starts,
            "season close": self.closes,
            "final result": self.final_results,
            "merge": self.merges,
            "hidden player": self.hidden,
            "banned player": self.banned,
            "rule version": self.rule_versions,
        }
        added = [f"{_counted(self.matches, 'match', 'es')} among {_counted(self.players, 'player')}"]
        added += [_counted(count, what) for what, count in extras.items() if count]
        replaced = " The file's rules replace the playlist's own." if self.rule_versions else ""
        revised = {
            "Amended": self.edited,
            "Voided, as no longer in the file": self.removed,
            "Restored": self.restored,
            "Voided, as their players' other matches are": self.voided,
            "Left out, as already recorded by hand": self.recorded,
            "Left out, as not played to a result": self.left_out,
        }
        notes = "".join(f" {what}: {count}." for what, count in revised.items() if count)
        # Matches also move to make room for a new one, which is not worth saying.
        if self.reordered and not (self.matches or self.edited or self.restored):
            notes += " Matches of the same day change their order."
        if self.skipped_rows:
            notes += f" Left out, as bad: {_rows(self.skipped_rows)}."
        if self.has_keys_from_elsewhere:
            notes += f" {KEYS_WILL_DIFFER}"
        lead = f"{'Imported' if is_done else 'Would import'} {', '.join(added)}"
        changed = self.edited + self.removed + self.restored or self.reordered
        if changed and not self.matches and len(added) == 1:
            lead = (
                f"{'Changed' if is_done else 'Would change'} {_counted(changed, 'match', 'es')} of the earlier version"
            )
        return f"{lead}. Already there: {_counted(self.duplicates, 'match', 'es')}.{notes}{replaced}"


def _counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count} {noun}{'' if count == 1 else plural}"


def _rows(numbers: list[int]) -> str:
    """Return text such as “rows 3, 7–9” for these sorted numbers."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    listed = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"row {listed}" if len(numbers) == 1 else f"rows {listed}"
