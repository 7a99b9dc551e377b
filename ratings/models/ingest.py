"""Each map played on a game server, from its first report until a week after its last."""

import secrets

from django.db import models

from integrations.models import Credential
from playlists.models import Playlist
from ratings.models.ledger import Entry


def new_match_id() -> str:
    return f"map-{secrets.token_hex(12)}"


class GameMap(models.Model):
    class State(models.TextChoices):
        LIVE = "live", "In progress"
        ENDED = "ended", "Waiting for its last round"
        LEFT = "replaced", "Left unfinished"
        FILED = "filed", "Filed"
        UNRATED = "unrated", "Not rated"

    OPEN = (State.LIVE, State.ENDED, State.LEFT)

    playlist = models.ForeignKey(Playlist, models.CASCADE, related_name="+")
    credential = models.ForeignKey(Credential, models.CASCADE, related_name="+", verbose_name="server")
    label = models.CharField(max_length=100, help_text="Its server calls it this, which need not be unique.")
    match_id = models.CharField(max_length=32, default=new_match_id)
    entry = models.ForeignKey(
        Entry, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )
    state = models.CharField(max_length=8, choices=State, default=State.LIVE, db_index=True)
    why = models.CharField(max_length=300, blank=True)
    score = models.CharField(max_length=20, blank=True)
    started_at = models.DateTimeField(auto_now_add=True)
    heard_at = models.DateTimeField("last heard of")
    progress = models.TextField(help_text="This JSON has its rounds. Keys and names go when it is over.")

    organization_path = "playlist__owner__organization"
    deletion_path = "playlist__being_deleted"

    class Meta:
        verbose_name = "game server's map"
        verbose_name_plural = "game servers' maps"

    def __str__(self) -> str:
        return self.label

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN
