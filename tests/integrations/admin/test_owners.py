from integrations.models import Server
from tests.support.marks import only_once

pytestmark = only_once


def add_server(staff, lobby):
    return staff.post("/admin/integrations/server/add/", {"app": lobby.owner.pk, "name": "EU", "slug": "eu"})


def test_a_server_joins_its_apps_organization(lobby, staff):
    assert add_server(staff, lobby).status_code == 302
    assert Server.objects.get().organization == lobby.owner.organization


def test_two_servers_cannot_share_a_slug(lobby, staff):
    add_server(staff, lobby)
    assert "This slug is taken" in add_server(staff, lobby).text


def test_two_apps_cannot_share_a_slug(lobby, staff):
    twin = {"organization": lobby.owner.organization_id, "name": "Twin", "slug": lobby.owner.slug}
    assert "This slug is taken" in staff.post("/admin/integrations/app/add/", twin).text
