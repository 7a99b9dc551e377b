import json
import time

import pytest
from django.core.management import CommandError

from tests.support.histories import TODAY, YESTERDAY
from tests.support.lobby import ledger_rows, result


def test_a_file_as_windows_saves_it_is_read(lobby):
    assert "2 matches" in lobby.import_file(f"\ufeff\r\n{json.dumps(TODAY)}\r\n\r\n  {json.dumps(YESTERDAY)}")


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ('{"sides": ', "Line 2: This is not valid JSON"),
        ("[1]", "Line 2: JSON Lines has one whole object on each line"),
        ('{"a":' * 20_000, "Line 2: The JSON is nested too deeply"),
        ("{" + " " * 300_000, "Line 2: It is over the limit of 256 KiB"),
        (result("a", "b"), "Line 2: playedAt is required"),
        (result("a", "b", playedAt=time.time() + 7200), "Line 2: playedAt is in the future"),
        (result("a", "b", playedAt=1.7e12), "not milliseconds"),
        (result("a", "a", playedAt=0), "Line 2: sides[1][0].player is listed twice"),
        (result("a", "b", "c", playedAt=0), "Line 2: This match has 3 sides"),
        (
            result("a", "b", matchId="today", playedAt=0),
            "Line 2: The match id today is used for another match earlier in the file",
        ),
        (result("b", "a", matchId="live", playedAt=0), "Line 2: The playlist has a different result"),
        (
            result("a", "b", playedAt=0, corrections=[{"kind": "void", "at": 1.7e12}]),
            "corrections[0].at is in the future",
        ),
        ({"kind": "merge", "from": "a", "into": "b", "at": 0}, "played in the same match: ranked/live"),
        ({"kind": "bonus"}, "Line 2: kind must be one of"),
        ({"kind": "rules", "version": 1, "since": 0, "settings": {}}, "must come before all others"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_bad_line_stops_everything(new_lobby, line, error):
    lobby = new_lobby(model="elo_performance")
    lobby.play("a", "b", matchId="live")
    lobby.command("verify")
    before = ledger_rows()
    with pytest.raises(CommandError) as failure:
        lobby.import_file(f"{json.dumps(TODAY)}\n{line if isinstance(line, str) else json.dumps(line)}\n")
    assert error in str(failure.value)
    assert ledger_rows() == before


def test_a_comment_above_json_is_not_taken_for_the_title_of_a_spreadsheet(lobby):
    with pytest.raises(CommandError, match="Line 1: JSON Lines has one whole object on each line"):
        lobby.import_file(f"// exported today\n{json.dumps(TODAY)}")
