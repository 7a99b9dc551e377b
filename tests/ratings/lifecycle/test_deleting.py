import pytest
from django.core.management import CommandError
from django.db import connection

from integrations import database
from integrations.models import AuditEntry, Organization
from ratings.lifecycle import deleting
from ratings.models import Event, Job
from tests.support.admin import match_url, player_url, playlist_url, upload
from tests.support.factories import ServerFactory
from tests.support.jobs import Crash, lapse_leases, run_waiting_jobs, tick
from tests.support.lobby import Lobby, match, refused, result, stored_rows
from tests.support.pages import home, text_of
from tests.support.work import database_work

BOOKKEEPING = (
    "ratings.Review",
    "auth.",
    "contenttypes.",
    "sessions.",
    "admin.",
    "ratings.Job",
    "integrations.Usage",
    "integrations.OrganizationUsage",
    "integrations.Tombstone",
)


def holdings():
    return {label: rows for label, rows in stored_rows().items() if not label.startswith(BOOKKEEPING)}


def fill(lobby, staff, tag):
    """Gives the playlist something in every table."""
    lobby.import_file([result(f"{tag}1", f"{tag}2", matchId=f"{tag}{n}", playedAt=n) for n in range(12)])
    lobby.play(f"{tag}-cheat", f"{tag}-old")
    lobby.correct("rating/void", player=f"{tag}-cheat")
    lobby.correct("player/merge", **{"from": f"{tag}-old", "into": f"{tag}1"})
    lobby.close_season()
    tick()
    staff.post(player_url(f"{tag}1", "change"), {"name": f"{tag} name"})
    upload(staff, lobby, "date,winner,loser\n2020-01-01,Ann,Bo\n")
    lobby.play(f"{tag}1", f"{tag}2", playedAt=0.5)


def delete(browser, target, name=None, page=""):
    url = f"/admin/{target._meta.app_label}/{target._meta.model_name}/{target.pk}/delete/"
    return browser.post(url, {"name": name or target.name, "csrfmiddlewaretoken": page})


@pytest.fixture
def doomed(lobby, staff):
    fill(lobby, staff, "doomed")
    return lobby


def test_a_wrong_name_deletes_nothing(doomed, staff):
    before = stored_rows()
    assert "nothing was deleted" in text_of(delete(staff, doomed.playlist(), "Ranked?"))
    assert stored_rows() == before


@pytest.mark.parametrize("has_job_run", [False, True])
@pytest.mark.parametrize("kind", ["playlist", "server", "app", "organization"])
def test_a_second_click_on_delete_also_says_that_it_is_deleted(lobby, admin_client, kind, has_job_run):
    target = {
        "playlist": lobby.playlist(),
        "server": ServerFactory(app=lobby.owner),
        "app": lobby.owner,
        "organization": lobby.owner.organization,
    }[kind]
    first = delete(admin_client, target, page="a" * 64)
    admin_client.get(first.url)
    if has_job_run:
        run_waiting_jobs()
    second = delete(admin_client, target, page="a" * 64)
    assert (second.status_code, second.get("Location")) == (302, first.url)
    assert f"The {kind} “{target}” is deleted." in text_of(admin_client.get(second["Location"]))


def test_another_tenant_is_not_told_what_was_deleted(lobby, staff, new_lobby, staff_of):
    playlist = lobby.playlist()
    delete(staff, playlist)
    assert delete(staff_of(new_lobby()), playlist).status_code == 404


def test_the_page_offers_the_export_first(doomed, staff):
    page = staff.get(playlist_url(doomed, "delete")).text
    assert page.index(f'action="{playlist_url(doomed, "export")}"') < page.index("Delete for good")


def test_a_playlist_is_gone_from_every_door_before_its_job_runs(doomed, staff):
    urls = home(doomed), playlist_url(doomed, "export"), match_url("doomed1", "void")
    delete(staff, doomed.playlist())
    assert [staff.get(url).status_code for url in urls] == [404] * 3
    assert doomed.read("rating/playlists")["playlists"] == []
    refused(doomed.post("rating/submit", match("a", "b")), 404, "no_playlist")


def test_its_id_can_be_used_again_at_once(doomed, staff):
    delete(staff, doomed.playlist())
    doomed.define()
    doomed.play("a", "b", matchId="doomed1")
    run_waiting_jobs()
    assert ([row["player"] for row in doomed.board()], doomed.differences()) == (["a", "b"], [])


def test_a_playlist_takes_all_of_its_rows_and_leaves_the_owners(doomed, staff):
    delete(staff, doomed.playlist())
    run_waiting_jobs()
    left = {label for label, rows in holdings().items() if rows and not label.startswith("integrations.")}
    assert left == {"ratings.Player", "ratings.NameTerm", "ratings.Correction", "ratings.Event", "ratings.Feed"}
    assert [each["kind"] for each in holdings()["ratings.Correction"]] == ["merge"]
    assert not Job.objects.exclude(state="done")


@pytest.mark.slow
@pytest.mark.parametrize("target", ["app", "organization"])
def test_a_tenant_takes_all_that_it_holds_and_nothing_of_anothers(doomed, new_lobby, staff_of, admin_client, target):
    # The prune job numbers every tenant's events.
    run_waiting_jobs()
    tick()
    before = holdings()
    gone = new_lobby()
    server = Lobby(ServerFactory(app=gone.owner))
    server.define()
    for each, tag in ((gone, "secret"), (server, "secret-eu")):
        fill(each, admin_client, tag)
    delete(admin_client, gone.owner if target == "app" else gone.owner.organization)
    assert [each.get("me").status_code for each in (gone, server)] == [401, 401]
    run_waiting_jobs()
    assert "secret" not in repr(stored_rows())
    organization = Organization.objects.filter(pk=gone.owner.organization_id)
    assert organization.exists() == (target == "app")
    organization.delete()
    # The audit log is meant to outlive what it describes.
    AuditEntry.objects.filter(organization=gone.owner.organization_id).delete()
    assert holdings() | {"integrations.Installation": []} == before | {"integrations.Installation": []}


def test_a_server_leaves_its_app(doomed, staff):
    server = ServerFactory(app=doomed.owner)
    delete(staff, server)
    run_waiting_jobs()
    assert (doomed.owner.servers.count(), len(doomed.board())) == (0, 2)


def test_staff_cannot_delete_their_organization(lobby, staff):
    assert delete(staff, lobby.owner.organization).status_code == 403
    assert "/delete/" not in staff.get(f"/admin/integrations/organization/{lobby.owner.organization_id}/change/").text


def test_a_deletion_that_is_cut_off_goes_on(doomed, staff, monkeypatch):
    run_waiting_jobs()
    delete_in_chunks = database.delete_in_chunks

    def crash_at_the_entries(rows):
        if rows.model.__name__ == "Entry":
            raise Crash
        delete_in_chunks(rows)

    delete(staff, doomed.owner)
    with monkeypatch.context() as patch:
        patch.setattr(database, "delete_in_chunks", crash_at_the_entries)
        with pytest.raises(Crash):
            run_waiting_jobs()
    lapse_leases()
    run_waiting_jobs()
    assert "doomed" not in repr(stored_rows())


def test_deleting_an_app_stops_its_rebuild(doomed, midway):
    midway(lambda: deleting.request_owner_deletion(doomed.owner))
    run_waiting_jobs()
    assert [label for label, rows in holdings().items() if rows and label.startswith(("ratings.", "playlists."))] == []


def test_the_command_needs_a_yes(lobby):
    with pytest.raises(CommandError, match="export_matches, then add --yes"):
        lobby.command("delete_playlist")
    assert lobby.playlist()


def test_the_command_deletes(doomed):
    assert doomed.command("delete_playlist", "--yes") == "Deleted ranked.\n"
    assert holdings()["ratings.Entry"] == holdings()["playlists.Playlist"] == []


@pytest.mark.usefixtures("new_tables")
def test_deleting_a_playlist_reads_the_other_events_once_at_most(lobby, monkeypatch):
    monkeypatch.setattr("integrations.database.bulk.CHUNK_ROWS", 10)
    lobby.define(id="kept")

    def work_of_deleting(slug, own_events):
        lobby.define(id=slug)
        add_events(lobby.playlist(slug), own_events)
        return database_work(lambda: lobby.command("delete_playlist", "--yes", playlist=slug))

    def add_events(playlist, count):
        Event.objects.bulk_create(Event(owner=lobby.owner, playlist=playlist, at=0) for _ in range(count))

    add_events(lobby.playlist("kept"), 20_000)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE ratings_event")
    assert work_of_deleting("few", 5) * 2 > work_of_deleting("many", 500)
    assert Event.objects.count() == 20_000
