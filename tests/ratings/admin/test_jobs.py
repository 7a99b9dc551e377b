from tests.support.admin import match_url, playlist_url
from tests.support.pages import text_of


def test_the_list_names_the_playlist_of_each_job_that_has_one(lobby, staff):
    lobby.define(name="Duels")
    lobby.play("a", "b", matchId="m")
    lobby.play("c", "d")
    staff.post(playlist_url(lobby, "evaluate"))
    staff.post(match_url("m", "void"), {"reason": "A test."})
    lobby.ask("rating/adjust", player="a", delta=1)
    lobby.ask("player/merge", **{"from": "a", "into": "c"})
    page = staff.get("/admin/ratings/job/")
    assert [(job.kind, job.playlist_name) for job in page.context["cl"].result_list] == [
        ("rebuild", None),
        ("rebuild", "Duels"),
        ("preview", "Duels"),
        ("evaluate", "Duels"),
    ]
    assert text_of(page).count("Duels") == 3


def test_the_list_says_how_far_a_job_is_or_why_it_failed(lobby, staff):
    lobby.owner.jobs.create(kind="rebuild", state="running", progress=0.4)
    lobby.owner.jobs.create(kind="rebuild", state="failed", progress=0.7, error="No room.")
    text = text_of(staff.get("/admin/ratings/job/"))
    assert "Running: 40%" in text
    assert "Failed: No room." in text
