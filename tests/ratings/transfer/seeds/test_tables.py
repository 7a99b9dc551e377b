"""Seeds from a table, by the command and in the admin."""

import csv
from io import StringIO

import pytest
from django.core.management import CommandError

from ratings.models import Correction, Player
from ratings.transfer.seeds import table
from tests.support.admin import apply, playlist_url, previewed, upload
from tests.support.api import erase
from tests.support.pages import home, named, text_of
from tests.support.sheets import sheet

TABLE = "player_key,name,rating,games|k1,Ann,2200,300|k2,=Bo,1400.5,12"


@pytest.fixture
def seed(lobby, tmp_path):
    def from_text(short, *options, into=lobby, encoding="utf-8", **named_options):
        (tmp_path / "old.csv").write_text(sheet(short), encoding)
        return into.command("import_ratings", tmp_path / "old.csv", *options, **named_options)

    return from_text


def ratings(lobby, **query):
    return [(row["name"], row["rating"], row["games"]) for row in lobby.board(**query)]


@pytest.mark.parametrize(
    "short",
    [
        TABLE,
        "Our old ladder||Player key;Player;Elo;Matches played;Clan|k1;Ann;2200;300;x|k2;=Bo;1400,5;12;|",
        "\ufeffName\tMMR\tGames|Ann\t2200\t300.0|'=Bo\t1400.50\t12",
    ],
)
def test_a_table_as_people_save_it(lobby, seed, short):
    assert seed(short).startswith("Seeded 2 players.")
    assert ratings(lobby) == [("Ann", 2200, 300), ("=Bo", 1400.5, 12)]
    assert lobby.differences() == []


def test_a_dry_run_shows_the_board_and_writes_nothing(lobby, seed):
    assert "1  Ann: 2200, after 300 games" in seed(TABLE, "--dry-run")
    assert not Player.objects.exists()


def test_a_name_means_the_player_who_has_it(lobby, seed):
    lobby.play(named("Ann"), named("Bo"))
    assert "only a name" in seed("name,rating|ann,1900|Cy,1700", "--games=20")
    assert lobby.rating("ann") == 1900
    assert ratings(lobby)[:2] == [("Ann", 1900, 20), ("Cy", 1700, 20)]


@pytest.mark.parametrize(
    ("short", "error"),
    [
        (f"{TABLE}|k3,Cy,high,1", "Row 4: In column 'rating', 'high' is not a number"),
        (f"{TABLE}|k3,Cy,,1", "Row 4: In column 'rating', the cell is empty"),
        (f"{TABLE}|k3,Cy,1,1.5", "Row 4: In column 'games', '1.5' is not a whole number"),
        (f"{TABLE}|k3,Cy,1,-1", "Row 4: games must be at least 0"),
        (f"{TABLE}|k1,Cy,1,1", "Row 4: this player is already in row 2"),
        (f"{TABLE}|old,Cy,1,1|twin1,Cy,1,1", "Row 5: this player is already in row 4"),
        (f"{TABLE}|k3,Lee, Cy,1,1", "Row 4: It has more cells than the header"),
        ("name,rating,last played|Ann,1,2999-01-01", "Row 2: lastPlayed is in the future"),
        ("name,rating,last played|Ann,1,01/02/2020", "--date-order"),
        ("name,rating|Twin,1", "Several players are called 'Twin'"),
        ("player,rating|twin1,1", "'twin1' is a player's key"),
        ("id,name,rating|7,Ann,1", "Column 'id' is not read"),
        ("name,elo,mmr|Ann,1,2", "Both 'elo' and 'mmr' could hold the rating"),
        ("name,mu,sigma|Ann,30,2", "Give --scale"),
        ("name,points|Ann,30", "No column is known to hold the rating"),
        ("name,rating", "no player beneath them"),
    ],
)
def test_what_is_wrong_is_named_and_nothing_is_half_written(lobby, seed, monkeypatch, short, error):
    monkeypatch.setattr(table, "ROWS_AT_A_TIME", 2)
    lobby.post("player/names", {"names": {"twin1": "Twin", "twin2": "Twin", "old": "Old"}})
    lobby.correct("player/merge", **{"from": "old", "into": "twin1"})
    with pytest.raises(CommandError, match=error):
        seed(short)
    assert (lobby.board(), Player.objects.count(), lobby.playlist().entries.count()) == ([], 3, 0)


def test_mu_on_another_scale_needs_its_start(lobby, seed):
    with pytest.raises(CommandError, match="Row 2: mu is too far from 25"):
        seed("name,mu,sigma,rating|Ann,1240,80,7", "--scale=trueskill")
    seed("name,mu,sigma,rating|Ann,1240,80,7", "--scale=trueskill", "--start-mu=1000")
    assert round(lobby.board()[0]["rating"]) == 1801


def test_one_step_undoes_it(lobby, seed):
    seed(TABLE)
    assert "old.csv" in lobby.command("undo_import")
    assert lobby.board() == []
    with pytest.raises(CommandError, match="no import to undo"):
        lobby.command("undo_import")


def test_an_erased_player_does_not_come_back_with_the_table(lobby, seed):
    seed(TABLE)
    erase(lobby, player="k1")
    assert "have been erased: 1." in seed(TABLE)
    assert not Player.objects.filter(name="Ann").exists()


def test_an_exported_board_starts_another_playlist(lobby, seed):
    seed(TABLE)
    lobby.play("k1", "k2", placements=[1, 1])
    lobby.play("k2", "hidden")
    Player.objects.filter(key="hidden").update(name="Secret", hidden=True)
    exported = lobby.command("export_ratings")
    assert [row["name"] for row in csv.DictReader(StringIO(exported))] == ["Ann", "'=Bo", ""]
    lobby.define(id="doubles")
    seed(exported.replace("\r", ""), playlist="doubles")
    same = ("rank", "player", "score", "rating", "deviation", "games", "wins", "losses", "draws")
    old, new = ([[row[name] for name in same] for row in lobby.board(playlist=slug)] for slug in ("ranked", "doubles"))
    assert new == old


def test_the_admin_previews_applies_and_undoes(lobby, staff):
    preview = previewed(staff, upload(staff, lobby, sheet(TABLE), playlist_url(lobby, "seed")))
    assert "Would seed 2 players" in text_of(preview)
    assert [(row["player"], row["rank"]) for row in preview.context["summaries"][0]["leaders"]] == [
        ("Ann (new)", 1),
        ("=Bo (new)", 2),
    ]
    assert lobby.board() == []
    apply(staff, preview)
    assert ratings(lobby) == [("Ann", 2200, 300), ("=Bo", 1400.5, 12)]
    undo_url = f"/admin/ratings/correction/{Correction.objects.get().pk}/undo-seeding/"
    apply(staff, previewed(staff, staff.post(undo_url)))
    assert lobby.board() == []
    assert "Undone" in text_of(staff.get("/admin/ratings/correction/"))


def test_the_admin_names_a_bad_row_and_offers_nothing_to_apply(lobby, staff):
    preview = previewed(staff, upload(staff, lobby, sheet(f"{TABLE}|k3,Cy,high,1"), playlist_url(lobby, "seed")))
    assert "Row 4" in text_of(preview)
    assert preview.context["apply_url"] is None


def test_the_admin_takes_the_names_of_columns_and_shows_the_extremes(lobby, staff):
    typed = sheet("Player ID,Skill,Games|k1,1400,20|k2,19950,30")
    columns = {"key_column": "Player ID", "rating_column": "Skill"}
    preview = previewed(staff, upload(staff, lobby, typed, playlist_url(lobby, "seed"), **columns))
    assert "The lowest rating is 1,400 in row 2, and the highest is 19,950 in row 3." in text_of(preview)
    apply(staff, preview)
    assert "Career" in text_of(staff.get(home(lobby)))


def test_a_row_of_totals_is_not_a_player(lobby, seed):
    with pytest.raises(CommandError, match="Row 4: 'Total' looks like a row of totals"):
        seed(f"{TABLE}|Total,,3600.5,312")
