"""Tell whether a playlist already has what a line says, for the lines that are no entries of its ledger."""

from integrations.times import NEVER, microseconds
from playlists.models import Playlist
from ratings.corrections.merging import add_alias
from ratings.ledger.roster import look_up, player_by_key
from ratings.models import FinalSeason, Start
from ratings.transfer.problems import BadFile
from ratings.transfer.records import BannedLine, FinalLine, FlagLine, MergeLine, StartLine


def is_new_start(playlist: Playlist, line: StartLine) -> bool:
    starts = Start.objects.as_of(playlist.generation)
    return not starts.filter(player__owner=playlist.owner_id, player__key=line.player).exists()


def is_new_flag(playlist: Playlist, line: FlagLine) -> bool:
    player = player_by_key(playlist.owner_id, line.player)
    if player is None or not getattr(player.person, line.flag):
        return True
    ends = player.person.banned_until
    return isinstance(line, BannedLine) and ends is not None and microseconds(line.until or NEVER) > ends


def is_new_final(playlist: Playlist, line: FinalLine) -> bool:
    closed_at = microseconds(line.closed_at)
    finals = FinalSeason.objects.as_of(playlist.generation)
    if finals.filter(number=line.season, closed_at=closed_at).exists():
        return False
    for final in finals:
        is_before = line.season < final.number and closed_at <= (final.previous_close or final.closed_at)
        is_after = line.season > final.number and microseconds(line.previous_close or line.closed_at) >= final.closed_at
        if not (is_before or is_after):
            raise BadFile(
                f"The final season {line.season} does not fit with this playlist's final season {final.number}, "
                "whose number and dates cannot change. Import the file into a new playlist."
            )
    return True


def is_new_merge(playlist: Playlist, line: MergeLine, aliases: dict[int, int]) -> bool:
    """This adds the merge to `aliases`, so that the file's later merges are checked against it."""
    roster = look_up(playlist.owner_id, [line.source, line.into])
    if len(roster.ids) < 2:
        return True
    # `add_alias` raises now, before anything is staged, if the merge itself would be refused.
    return bool(add_alias(playlist.owner_id, aliases, roster.ids[line.source], roster.ids[line.into]))
