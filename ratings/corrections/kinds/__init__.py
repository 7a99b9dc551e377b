from ratings.corrections.kinds.bans import Ban, LiftBan
from ratings.corrections.kinds.base import KINDS, CorrectionKind, announce_corrections, kind_of, register
from ratings.corrections.kinds.matches import Amend, LateResult
from ratings.corrections.kinds.players import Adjust, Erase, Merge
from ratings.corrections.kinds.playlists import CalendarClose, CloseSeason, Finalize, Recompute
from ratings.corrections.kinds.rerating import Rerate
from ratings.corrections.kinds.seeding import SeedingRecord
from ratings.corrections.kinds.voids import (
    FlaggedMatches,
    OneAdjustment,
    OneMatch,
    PlayersMatches,
    Restore,
    Void,
    WholeSeeding,
)
