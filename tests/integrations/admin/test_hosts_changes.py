"""What the host does to an account, and what a tenant may call itself."""

from io import StringIO

import pytest
from django.core.management import call_command

from integrations.models import AuditEntry
from tests.support.factories import StaffFactory
from tests.support.pages import form_values, text_of

PASSWORD = "a long enough phrase"


@pytest.fixture
def owner(staff, tenant):
    tenant.staff.add(user := StaffFactory())
    return user


def last_entry():
    return AuditEntry.objects.latest("id").text


def test_deactivating_an_owner_is_logged_and_revokes_the_links_that_they_could_read(admin_client, owner, tenant):
    tenant.invitations.create(name="Myself", role="owner")
    url = f"/admin/auth/user/{owner.pk}/change/"
    form = form_values(admin_client.get(url))
    del form["is_active"]
    assert admin_client.post(url, form).status_code == 302
    assert (last_entry(), tenant.invitations.get().status) == (
        f"Changed the account of {owner}. Active: no.",
        "revoked",
    )


def test_a_password_that_the_host_sets_is_logged(admin_client, owner, monkeypatch):
    admin_client.post(f"/admin/auth/user/{owner.pk}/password/", {"password1": PASSWORD, "password2": PASSWORD})
    monkeypatch.setattr("getpass.getpass", lambda prompt: f"{PASSWORD} 2")
    call_command("changepassword", owner.username, stdout=StringIO())
    assert AuditEntry.objects.filter(text=f"Set a new password for {owner}.").count() == 2


def test_a_second_password_link_ends_the_first(admin_client, owner, client):
    links = [admin_client.post(f"/admin/auth/user/{owner.pk}/password-link/").context["link"] for _ in range(2)]
    assert [client.get(link[link.index("/new-password/") :]).status_code for link in links] == [410, 200]


@pytest.mark.parametrize("name", ["Night Owls", "night  owls!", "Nïght-Owls"])
def test_an_owner_cannot_take_another_organizations_name(staff, tenant, new_lobby, name):
    other = new_lobby().owner.organization
    other.name = "Night Owls"
    other.save()
    url = f"/admin/integrations/organization/{tenant.pk}/change/"
    assert "Another organization has this name" in text_of(staff.post(url, {"name": name}))
    assert staff.post(url, {"name": "Early Birds"}).status_code == 302
