"""Seeds from a table, by the command and in the admin."""

import csv
from io import StringIO
from statistics import fmean, pstdev

import pytest
from django.core.management import CommandError

from ratings.models import Correction, Player, Rating
from ratings.transfer.seeds import table
from tests.support.admin import apply, playlist_url, previewed, read_again, upload
from tests.support.api import erase
from tests.support.lobby import MODELS
from tests.support.pages import home, named, text_of
from tests.support.sheets import SHEETS, sheet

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
    assert "only a name" in seed("name,rating|ann,1900|Cy,1700", "--games=20", "--overwrite")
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
        ("name,rating,last played|Ann,1400,2999-01-01", "Row 2: lastPlayed is in the future"),
        ("name,rating,last played|Ann,1,01/02/2020", "--date-order"),
        ("name,rating|Twin,1400", "Several players are called 'Twin'"),
        ("player,rating|twin1,1400", "'twin1' is a player's key"),
        ("id,name,rating|7,Ann,1", "Column 'id' is not read"),
        ("name,elo,mmr|Ann,1,2", "Both 'elo' and 'mmr' could hold the rating"),
        ("name,Rating,New rating|Ann,1400,1500", "Both 'Rating' and 'New rating' could hold the rating"),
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
    with pytest.raises(CommandError, match=r"β is required .* --beta"):
        seed("name,mu,sigma,rating|Ann,1240,80,7", "--scale=trueskill", "--start-mu=1000")
    seed("name,mu,sigma,rating|Ann,1240,80,7", "--scale=trueskill", "--start-mu=1000", "--beta=166.667")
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


def test_the_admin_names_any_column_without_another_upload(lobby, staff):
    typed = sheet("Player ID,Skill,Doubt,Outings,Clan|k1,1400,80,20,x|k2,2450,90,30,y")
    preview = previewed(staff, upload(staff, lobby, typed, playlist_url(lobby, "seed")))
    assert "No column is known to hold the players" in text_of(preview)
    meanings = ("player_key", "rating", "deviation", "games")
    preview = read_again(staff, preview, **{f"column_{index}": each for index, each in enumerate(meanings)})
    assert "The lowest rating is 1,400 in row 2, and the highest is 2,450 in row 3." in text_of(preview)
    assert "These columns are not read: 'Clan'." in text_of(preview)
    apply(staff, preview)
    assert [(row["rating"], row["deviation"], row["games"]) for row in lobby.board()] == [
        (2450, 90, 30),
        (1400, 80, 20),
    ]
    assert "Career" in text_of(staff.get(home(lobby)))


def test_the_admin_asks_for_the_scale_and_shows_where_a_newcomer_would_stand(lobby, staff):
    table = (SHEETS / "seed-start-1000.csv").read_text()
    preview = previewed(staff, upload(staff, lobby, table, playlist_url(lobby, "seed")))
    assert ("You probably want to shift them." in text_of(preview), preview.context["apply_url"]) == (True, None)
    preview = read_again(staff, preview, scale="as_is")
    assert "which is above 6 of these 6 players" in text_of(preview)
    preview = read_again(staff, preview, scale="shift", start_rating=1000)
    assert "A newcomer starts at 1,500, which is above 3 of these 6 players." in text_of(preview)
    apply(staff, preview)
    assert ratings(lobby)[0] == ("Orla", 1770, 21)


@pytest.mark.parametrize(
    ("name", "question", "answer", "expected"),
    [
        ("start-1000", "shift them", ["--scale=shift"], [("Orla", 1737, 21), ("Pim", 1567, 30)]),
        ("mu-and-rating", "μ and σ are the ones to read", ["--scale=trueskill"], [("Orla", 1756, 0), ("Pim", 1450, 0)]),
        ("glicko-mu-phi", None, [], [("Orla", 1900, 0), ("Pim", 1500, 0)]),
        ("elo-rating-header", None, [], [("Orla", 1554, 0), ("Pim", 1446, 0)]),
        ("games-count", None, [], [("Orla", 1700, 40), ("Pim", 1400, 35)]),
        ("games-na", None, [], [("Orla", 1566, 0), ("Pim", 1419, 0)]),
        (
            "studio-export",
            "'account_id' is not read",
            ["--column=player_key=account_id"],
            [("Orla", 1851, 400), ("Pim", 1500, 210)],
        ),
    ],
)
def test_tables_as_other_systems_write_them(lobby, name, question, answer, expected):
    file = SHEETS / f"seed-{name}.csv"
    if question:
        with pytest.raises(CommandError, match=question):
            lobby.command("import_ratings", file)
    lobby.command("import_ratings", file, *answer)
    rows = {row.player.name: row for row in Rating.objects.published()}
    assert [(who, round(rows[who].rating), rows[who].games) for who in ("Orla", "Pim")] == expected
    if name == "glicko-mu-phi":
        assert [(rows[who].deviation, rows[who].volatility) for who in ("Orla", "Quin")] == [(60, 0.06), (80, 0.07)]
    if name == "studio-export":
        assert (round(rows["Pim"].deviation), rows["Pim"].last_played) == (75, 1_770_768_000)


def test_a_narrow_scale_is_stretched(lobby, seed):
    table = "name,rating|Ann,4.95|Bo,4.6|Cy,4.4|Di,4.1|Ed,3.8"
    with pytest.raises(CommandError, match="stretch them"):
        seed(table)
    seed(table, "--scale=stretch")
    numbers = [rating for _, rating, _ in ratings(lobby)]
    assert (fmean(numbers), pstdev(numbers)) == pytest.approx((1500, 243), abs=1)


def test_a_seed_leaves_an_earned_rating_alone_unless_it_is_told(lobby, seed):
    lobby.play(named("Ann"), "bo")
    seed("player_key,rating|old,1600")
    lobby.correct("player/merge", **{"from": "old", "into": "ann"})
    earned = lobby.rating("ann")
    assert "overwrite it: Ann." in seed("player_key,rating|old,1300|cy,1400")
    answer = lobby.post(
        "rating/seed", {"playlist": "ranked", "reason": "A test.", "players": [{"player": "ann", "rating": 1300}]}
    )
    assert answer.json()["leftAlone"] == ["ann"]
    lobby.correct("rating/seed", players=[{"player": "cy", "rating": 1450}])
    assert (lobby.rating("ann"), lobby.rating("cy")) == (earned, 1450)
    lobby.correct("rating/seed", overwrite=True, players=[{"player": "ann", "rating": 1300}])
    assert (lobby.rating("ann"), lobby.differences()) == (1300, [])


@pytest.mark.parametrize("model", MODELS)
def test_any_boards_export_can_be_seeded_again(new_lobby, seed, model):
    lobby = new_lobby(model=model)
    odd = [
        {"player": "total"},
        {"player": "-1", "name": "#N/A"},
        {"player": "e", "name": "backbone:7"},
        {"player": "7"},
    ]
    for player in odd:
        lobby.play([player], "x", scores=[11, 3])
        lobby.correct("rating/adjust", player=player["player"], delta=-700)
    lobby.correct("player/merge", **{"from": "7", "into": "e"})
    lobby.define(id="next", model=model)
    seed(lobby.command("export_ratings").replace("\r", ""), into=lobby, playlist="next")
    old, new = ([(row["player"], row["rating"]) for row in lobby.board(playlist=slug)] for slug in ("ranked", "next"))
    assert sorted(new) == sorted(old)


def test_a_row_of_totals_is_not_a_player(lobby, seed):
    with pytest.raises(CommandError, match="Row 4: 'Total' looks like a row of totals"):
        seed(f"{TABLE}|Total,,3600.5,312")
