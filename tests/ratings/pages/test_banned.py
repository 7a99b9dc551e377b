"""What the pages and the admin say of a banned player's matches."""

from ratings.models import Correction
from tests.support.admin import apply, player_url, previewed
from tests.support.pages import home, named, player_page, text_of


def test_neither_page_says_that_the_voided_matches_count(lobby, staff, client):
    lobby.play(named("Cheat"), named("Bo"))
    apply(
        staff,
        previewed(
            staff,
            staff.post(
                player_url("cheat", "ban"), {"reason": "Cheating.", "void_matches": True, "restore_matches": True}
            ),
        ),
    )

    public = text_of(client.get(player_page(lobby, "cheat")))
    assert "No match counts for this player" in public
    assert "Cheat beat Bo Voided, so it counts for nobody." in public

    admin = text_of(staff.get(player_url("cheat", "change")))
    assert "Voided" in admin
    assert "They are banned." in admin
    assert "still count" not in admin


def use_tool(staff, tool):
    """Apply a tool to the cheat, and return the page of its result."""
    apply(
        staff,
        previewed(
            staff,
            staff.post(
                player_url("cheat", tool), {"reason": "Cheating.", "void_matches": True, "restore_matches": True}
            ),
        ),
    )
    return staff.get(f"/admin/ratings/correction/{Correction.objects.latest('id').pk}/change/")


def test_a_ban_and_its_lifting_list_only_the_matches_that_they_changed(lobby, staff):
    for number in range(5):
        lobby.play(named("Cheat"), named("Bo"), matchId=f"m{number}")
    for number in range(3):
        lobby.correct("rating/void", matchId=f"m{number}")
    for tool in ("ban", "lift-ban"):
        page = use_tool(staff, tool)
        assert "2 matches changed" in text_of(page)
        assert [entry.match_id for entry, *_ in page.context["matches"]] == ["m4", "m3"]


def test_the_form_says_that_later_matches_are_rated(lobby, staff):
    lobby.play(named("Cheat"), named("Bo"))
    assert "A match that is filed for them is still rated" in text_of(staff.get(player_url("cheat", "ban")))
    use_tool(staff, "ban")
    before = lobby.play("cy", "di")["ratings"]["cy"]["rating"]
    assert lobby.play("cheat", "cy")["ratings"]["cy"]["rating"] < before


def test_the_picker_names_the_ban(lobby, staff, client):
    lobby.play(named("Cheat"), named("Bo"))
    use_tool(staff, "ban")
    url = f"/record/{lobby.playlist().recording_links.create(name='Hall').secret}/players/"
    assert client.get(url, {"q": "Cheat"}).json()["players"][0]["detail"] == "banned, no rated games"
    assert client.get(url, {"q": "Bo"}).json()["players"][0]["detail"] == "no rated games"
    lobby.play("cheat", "bo")
    assert client.get(url, {"q": "Cheat"}).json()["players"][0]["detail"].startswith("banned, 1 game,")


def test_their_page_says_banned_and_promises_no_rank(new_lobby, staff_of, client):
    lobby = new_lobby(placementGames=3)
    lobby.play(named("Cheat"), named("Bo"))
    use_tool(staff_of(lobby), "ban")
    assert "Cheat Banned" in text_of(client.get(player_page(lobby, "cheat")))

    lobby.play("cheat", "bo")
    page = text_of(client.get(player_page(lobby, "cheat")))
    assert "a banned player has no rank" in page
    assert "Provisional" not in page
    assert "placement games" not in page
    assert "Banned Provisional" not in text_of(client.get(home(lobby)))
