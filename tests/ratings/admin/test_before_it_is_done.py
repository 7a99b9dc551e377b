"""What the admin shows before a season closes or becomes final, and before an amendment or a ban."""

import pytest

from ratings.models import Correction, Flag
from tests.support.admin import apply, match_url, playlist_url, previewed, upload
from tests.support.fair_play import add_flag, evening, honest
from tests.support.jobs import tick
from tests.support.lobby import result
from tests.support.marks import only_once
from tests.support.pages import form_values, inputs_of, named, text_of

DIVISIONS = [{"name": "Low", "from": 0}, {"name": "High", "from": 1050}]


@only_once
def test_closing_a_season_shows_its_matches_its_divisions_and_the_scores_that_fall(new_lobby, staff_of):
    lobby = new_lobby(seasonReset="soft", divisions=DIVISIONS, placementGames=1)
    staff = staff_of(lobby)
    for number in range(30):
        lobby.play(*(["a", "b"] if number % 3 else ["b", "a"]))
    before = {row["player"]: row for row in lobby.board()}
    preview = previewed(staff, staff.post(playlist_url(lobby, "close-season"), {"season": 1}))
    apply(staff, preview)
    after = {row["player"]: row for row in lobby.board()}
    # The reset raises b's rating, and lowers their score.
    assert (after["b"]["rating"] > before["b"]["rating"], after["b"]["score"] < before["b"]["score"]) == (True, True)
    for page in (preview, staff.get(preview.wsgi_request.path)):
        [summary] = page.context["changes"] or page.context["summaries"]
        moves = {str(row["player"]): (row["before"], row["after"]) for row in summary["movers"]}
        assert moves == {key: (before[key]["score"], after[key]["score"]) for key in "ab"}
    counts = [
        {
            "name": name,
            **{
                when: [row["division"] for row in rows.values()].count(name)
                for when, rows in [("before", before), ("after", after)]
            },
        }
        for name in ("High", "Low")
    ]
    assert preview.context["summaries"][0]["divisions"] == counts
    assert counts[0]["before"] > counts[0]["after"]
    assert "and ends when you apply this. It has 30 matches." in text_of(preview)


def test_making_a_season_final_shows_its_board_and_its_open_flags(new_lobby, staff_of):
    lobby = new_lobby(placementGames=1)
    staff = staff_of(lobby)
    lobby.play(named("Ann"), named("Bo"))
    lobby.close_season()
    lobby.play(named("Cy"), named("Bo"), matchId="later")
    add_flag(lobby.playlist(), "cy", "later")
    url = playlist_url(lobby, "finalize-season")
    page = staff.get(url)
    assert "No open flag concerns its matches." in text_of(page)
    assert [str(place.row.player) for place, _ in page.context["form"].board["top"]] == ["Ann", "Bo"]

    add_flag(lobby.playlist(), "ann")
    text = text_of(staff.post(url, form_values(page)))
    assert ("nothing was done" in text, "1 open flag concerns" in text, "Ann Flagged" in text) == (True, True, True)


@only_once
def test_an_amendment_shows_every_field_that_it_changes(lobby, staff):
    def changes(page):
        return {field.name: field[1:] for field in page.context["changed_fields"]}

    winner = {"player": "a", "stats": {"kills": 3}, "character": "Sage"}
    lobby.import_file([result([winner], "b", scores=[5, 1], map="Harbour", matchId="m", playedAt=1_700_000_000)])
    winner = {"player": "a", "stats": {"kills": 4}, "participation": 0.5, "leaver": True}
    amended = result([winner], "c", scores=[5, 2], roles=["home", "away"], tags={"patch": "2"}, playedAt=1_700_003_600)
    lobby.correct("rating/amend", matchId="m", **amended)
    applied = staff.get(f"/admin/ratings/correction/{Correction.objects.get(kind='amend').pk}/change/")
    assert changes(applied) == {
        "Time": ("14 Nov 2023, 22:13 UTC", "14 Nov 2023, 23:13 UTC"),
        "Map": ("Harbour", "none"),
        "Tag “patch”": ("none", "2"),
        "Side 1: role": ("none", "home"),
        "Side 2: role": ("none", "away"),
        "Side 2: players": ("b", "c"),
        "Side 2: score": ("1", "2"),
        "a: character": ("Sage", "none"),
        "a: stat “kills”": ("3", "4"),
        "a: played": ("none", "50% of it"),
        "a: left early": ("none", "yes"),
    }
    url = match_url("m", "amend")
    form = {
        name: "3" if value == "2" and name.startswith("score") else value
        for name, value in inputs_of(staff.get(url)).items()
    }
    assert changes(previewed(staff, staff.post(url, form | {"reason": "Why."}))) == {"Side 2: score": ("2", "3")}


@pytest.fixture
def flag(lobby):
    lobby.import_file(honest(300, team_size=2) + evening(*[("p50 p51", "alt1 alt2")] * 12))
    lobby.command("review")
    return Flag.objects.get(kind="farming")


def flag_url(flag, tool):
    return f"/admin/ratings/flag/{flag.pk}/{tool}/"


def test_a_ban_from_a_flag_says_who_is_not_refunded_and_leaves_the_case_open(lobby, staff):
    thrown = [(f"p{10 + number} p{30 + number}", "p57 p58" if number < 2 else f"p57 p{number}") for number in range(8)]
    lobby.import_file(honest(300, team_size=2) + evening(*thrown, *thrown[::-1], *thrown))
    lobby.command("review")
    flag = Flag.objects.get(kind="throwing")
    ban = {"player": flag.players[0], "reason": "Why."}
    preview = previewed(staff, staff.post(flag_url(flag, "ban"), ban))
    victims = {str(player) for player, points in preview.context["ends"].not_refunded if points > 0}
    assert (
        {f"p{number}" for number in range(2, 8)}
        <= victims
        <= {"p58", *(f"p{number}" for number in range(60))} - {"p57"}
    )
    assert "are not refunded" in text_of(preview)

    apply(staff, preview := previewed(staff, staff.post(flag_url(flag, "ban"), ban | {"void_matches": "on"})))
    assert "everybody in them is refunded" in text_of(preview)
    tick()
    lobby.command("review")
    assert "The flag stays open until" in text_of(staff.get(flag_url(flag, "change")))
    staff.post(flag_url(flag, "confirm"))
    assert Flag.objects.get(pk=flag.pk).state == "confirmed"


def test_a_ban_from_a_flag_names_the_others_in_it(flag, staff):
    preview = previewed(staff, staff.post(flag_url(flag, "ban"), {"player": flag.players[0], "reason": "Why."}))
    assert {player.pk for player in preview.context["ends"].not_banned} == {*flag.players[1:], *flag.others}


def test_dismissing_a_flag_offers_to_restore_its_matches(flag, lobby, staff):
    board = lobby.board()
    assert "restore" not in staff.get(flag_url(flag, "dismiss")).context["form"].fields
    lobby.correct("rating/void", flag=flag.pk)
    page = staff.get(flag_url(flag, "dismiss"))
    assert f"Restore its {len(flag.steps)} voided matches" in page.text
    apply(staff, previewed(staff, staff.post(flag_url(flag, "dismiss"), form_values(page))))
    assert (Flag.objects.get(pk=flag.pk).state, lobby.board()) == ("dismissed", board)


@pytest.mark.parametrize(
    ("query", "kinds"),
    [
        ("ann", ["void"]),
        ("Cy", ["adjust"]),
        ("spring.csv", ["import"]),
        ("Dana", ["adjust"]),
        ("lobby", ["adjust", "void"]),
    ],
)
def test_the_list_of_corrections_is_searched_by_player_actor_and_file(lobby, staff, query, kinds):
    lobby.play(named("Ann"), named("Bo"), matchId="m")
    lobby.play(named("Cy"), named("Bo"))
    lobby.correct("rating/void", matchId="m")
    lobby.correct("rating/adjust", player="cy", delta=5, actor="Dana")
    previewed(staff, upload(staff, lobby, "date,winner,loser\n2021-01-01,Ed,Flo", name="spring.csv"))
    found = staff.get("/admin/ratings/correction/", {"q": query}).context["cl"].result_list
    assert sorted(row.kind for row in found) == kinds


def test_the_list_of_corrections_makes_no_query_for_each_row(lobby, staff, django_assert_max_num_queries):
    for number in range(25):
        lobby.play(f"p{number}", "bo", matchId=f"match-{number}")
        lobby.ask("rating/void", matchId=f"match-{number}")
        lobby.ask("rating/adjust", player=f"p{number}", delta=5)
    tick()
    with django_assert_max_num_queries(20):
        assert staff.get("/admin/ratings/correction/").context["cl"].result_count == 50
