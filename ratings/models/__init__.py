from ratings.models.derived import (
    ArchivedRating,
    Calibration,
    Change,
    ClearedRating,
    Rating,
    RewrittenPlayer,
    Season,
    StagedPlayer,
    Tuning,
)
from ratings.models.events import Event, Feed
from ratings.models.fair_play import Flag, Review
from ratings.models.finals import FinalResult, FinalSeason
from ratings.models.ingest import GameMap
from ratings.models.jobs import Job, Upload
from ratings.models.ledger import Correction, Entry, Match, Revision, Start
from ratings.models.nights import Night
from ratings.models.players import NameTerm, OtherName, Player, PlayerBan
from ratings.models.recording import Recording, RecordingLink
from ratings.models.traces import RatingMove, Shift, StruckSeat
from ratings.models.webhooks import Delivery, Webhook
