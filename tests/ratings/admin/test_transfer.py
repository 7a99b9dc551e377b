import json

import pytest

from tests.support.admin import apply, playlist_url, previewed, upload
from tests.support.pages import text_of


@pytest.fixture
def dry_run(lobby, staff):
    return previewed(staff, upload(staff, lobby, "date;winner;loser\n01/02/2020;Ann;Bo\n", date_order="dmy"))


def test_a_file_with_an_error_cannot_be_applied(lobby, staff):
    preview = previewed(staff, upload(staff, lobby, "when;Hosts;away\n01/02/2020;Ann;Bo\n", columns="side_1=Hosts"))
    assert "Row 2, column 'when': '01/02/2020' is ambiguous" in text_of(preview)
    assert preview.context["apply_url"] is None


def test_an_upload_is_a_dry_run_first(lobby, dry_run):
    assert "Would import 1 match among 2 players" in text_of(dry_run)
    assert lobby.board() == []


def test_applying_a_dry_run_imports(lobby, staff, dry_run):
    apply(staff, dry_run)
    assert [row["name"] for row in lobby.board()] == ["Ann", "Bo"]


def test_an_export_downloads_the_history(lobby, staff, dry_run):
    apply(staff, dry_run)
    download = staff.post(playlist_url(lobby, "export"), {"format": "jsonl"})
    assert download["Content-Disposition"] == 'attachment; filename="ranked.jsonl"'
    assert json.loads(download.getvalue().splitlines()[1])["playedAt"] == 1580515200
