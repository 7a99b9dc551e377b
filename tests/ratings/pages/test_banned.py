"""What the pages and the admin say of a banned player's matches."""

from tests.support.admin import apply, player_url, previewed
from tests.support.pages import named, player_page, text_of


def test_neither_page_says_that_the_voided_matches_count(lobby, staff, client):
    lobby.play(named("Cheat"), named("Bo"))
    apply(staff, previewed(staff, staff.post(player_url("cheat", "ban"), {"reason": "Cheating."})))

    public = text_of(client.get(player_page(lobby, "cheat")))
    assert "No match counts for this player" in public
    assert "Cheat beat Bo Voided, so it counts for nobody." in public

    admin = text_of(staff.get(player_url("cheat", "change")))
    assert "Voided" in admin
    assert "This box does not void or restore any match." in admin
    assert "still count" not in admin
