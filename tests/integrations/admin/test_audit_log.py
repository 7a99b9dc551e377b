"""An organization's audit log."""

from datetime import timedelta

from django.utils import timezone

from integrations.audit import prune_audit_log
from integrations.models import AuditEntry, Token
from ratings.models import RecordingLink, Webhook
from tests.support.admin import credential_url, player_url, playlist_url
from tests.support.api import erase
from tests.support.jobs import run_waiting_jobs
from tests.support.pages import named, text_of

LOG = "/admin/integrations/auditentry/"
DISCORD = "https://discord.com/api/webhooks/123456789012345678/" + "s3cret" * 11


def logged(topic):
    return list(AuditEntry.objects.filter(topic=topic).order_by("id").values_list("actor", "text"))


def test_it_says_who_did_what_and_holds_no_secret(lobby, staff, tenant):
    name, playlist = tenant.staff.get().username, lobby.playlist()
    lobby.play("a", "b", matchId="one")
    invitation = {"organization": tenant.pk, "name": "Mo", "role": "viewer"}
    link = staff.post("/admin/integrations/invitation/add/", invitation, follow=True).context["link"]
    staff.post(
        credential_url(lobby, "change"), {"name": "Lobby", "scopes": lobby.credential.scopes.split(), "rate_limit": 99}
    )
    lobby.define(placementGames=3)
    lobby.correct("rating/void", matchId="one", actor="Dana")
    staff.post("/admin/ratings/recordinglink/add/", {"playlist": playlist.pk, "name": "Hall"})
    staff.post("/admin/ratings/webhook/add/", {"owner": lobby.owner.pk, "new_url": DISCORD, "name": "Results"})
    staff.post(playlist_url(lobby, "export"), {"format": "csv"})
    token = staff.post(credential_url(lobby, "rotate"), {"overlap_hours": 1}).context["token"]
    secrets = [
        token,
        link.partition("=")[2],
        "s3cret",
        Webhook.objects.get().secret,
        RecordingLink.objects.get().secret,
    ]
    staff.post(f"/admin/integrations/app/{lobby.owner.pk}/delete/", {"name": lobby.owner.name})
    run_waiting_jobs()

    assert not Token.objects.exists()
    assert logged("credentials") == [
        (name, "Changed the credential “Lobby”. Rate limit: 99."),
        (name, "The credential “Lobby”: Rotated."),
    ]
    assert logged("rules")[-1] == ("the credential “Lobby”", "Changed the playlist “ranked”: Placement games: 10 → 3.")
    assert logged("corrections")[0][0] == "Dana, with the credential “Lobby”"
    assert logged("deletions") == [(name, f"Deleted the app “{lobby.owner}”.")]
    assert [logged(topic)[0][0] for topic in ("members", "sharing", "webhooks", "exports")] == [name] * 4
    assert not any(secret in str(list(AuditEntry.objects.values())) for secret in secrets)
    assert "Deleted the app" in text_of(staff.get(LOG))


def test_nobody_can_edit_it(lobby, admin_client):
    entry, before = AuditEntry.objects.get(), list(AuditEntry.objects.values())
    for url in ("add/", f"{entry.pk}/change/", f"{entry.pk}/delete/"):
        assert admin_client.post(LOG + url, {"text": "Nothing happened.", "post": "yes"}).status_code == 403
    admin_client.post(LOG, {"action": "delete_selected", "_selected_action": entry.pk, "post": "yes"})
    assert list(AuditEntry.objects.values()) == before


def test_an_erasure_reaches_it(lobby, staff):
    lobby.play(named("Zebedee"), "b")
    staff.post(player_url("zebedee", "change"), {"name": "Zebedee Quill"})
    lobby.correct("player/ban", player="zebedee", reason="Zebedee Quill cheated.")
    assert text_of(staff.get(LOG)).count("The player is Zebedee Quill") == 2
    erase(lobby, player="zebedee")
    assert "zebedee" not in (staff.get(LOG).text + str(list(AuditEntry.objects.values()))).lower()


def test_it_outlives_its_organization_for_a_while(lobby, tenant, admin_client):
    admin_client.post(f"/admin/integrations/organization/{tenant.pk}/delete/", {"name": tenant.name})
    run_waiting_jobs()
    prune_audit_log()
    assert f"Deleted the organization “{tenant}”" in text_of(admin_client.get(LOG))
    AuditEntry.objects.update(at=timezone.now() - timedelta(days=91))
    prune_audit_log()
    assert not AuditEntry.objects.exists()
