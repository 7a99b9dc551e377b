"""Invitations, password links, and who belongs to an organization."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from integrations import limits
from integrations.accounts.members import change_role
from integrations.models import Invitation, Membership, Organization
from integrations.refusal import UserError
from tests.support.factories import StaffFactory
from tests.support.marks import only_once
from tests.support.pages import text_of

pytestmark = only_once

ACCOUNT = {"username": "mo", "password1": "a ladder of my own", "password2": "a ladder of my own"}


def local(link):
    return "{0.path}?{0.query}".format(urlsplit(link))


@pytest.fixture
def invite(staff, tenant):
    def make(role="moderator"):
        form = {"organization": tenant.pk, "name": "Mo", "role": role}
        return local(staff.post("/admin/integrations/invitation/add/", form, follow=True).context["link"])

    return make


def member_url(user, tool):
    return f"/admin/integrations/membership/{user.memberships.get().pk}/{tool}/"


def test_an_invitation_makes_an_account_once(invite, client, tenant):
    link = invite()
    assert "Enter the same password" in text_of(client.get(link))
    assert client.post(link, ACCOUNT | {"password1": "short", "password2": "short"}).status_code == 200
    assert f"You are now a member of {tenant}" in text_of(client.post(link, ACCOUNT, follow=True))
    assert Membership.objects.get(user__username="mo").role == "moderator"
    again = Client().post(link, ACCOUNT | {"username": "eve"})
    assert (again.status_code, "already been used" in again.text) == (410, True)
    assert not User.objects.filter(username="eve").exists()


def test_somebody_joins_with_their_account_and_never_loses_a_role_by_it(invite, client):
    user = StaffFactory()
    client.force_login(user)
    for offered, held in (("viewer", "viewer"), ("owner", "owner"), ("moderator", "owner")):
        link = invite(offered)
        client.get(link)
        assert Invitation.objects.latest("id").status == "waiting"
        client.post(link)
        assert user.memberships.get().role == held


@pytest.mark.parametrize("how", ["expired", "revoked", "altered", "another's id", "empty", "suspended"])
def test_a_bad_link_is_refused(invite, staff, client, how, monkeypatch):
    invite("owner")
    link, invitation = invite(), Invitation.objects.latest("id")
    if how == "expired":
        later = timezone.now() + timedelta(days=7)
        monkeypatch.setattr(timezone, "now", lambda: later)
    elif how == "revoked":
        staff.post(f"/admin/integrations/invitation/{invitation.pk}/revoke/")
    elif how == "suspended":
        Organization.objects.update(suspended=True)
    else:
        other_id = link.replace(f"={invitation.pk}-", f"={invitation.pk - 1}-")
        link = {"altered": link[:-2], "another's id": other_id, "empty": "/join/"}[how]
    assert [client.get(link).status_code, client.post(link, ACCOUNT).status_code] == [410, 410]
    assert not User.objects.filter(username="mo").exists()


def test_a_full_organization_takes_nobody_and_no_account_is_left(invite, client, monkeypatch):
    link = invite()
    monkeypatch.setattr(limits, "MAX_MEMBERS", 1)
    assert "at most 1 members" in client.post(link, ACCOUNT).text
    assert not User.objects.filter(username="mo").exists()


def test_an_organization_keeps_its_last_owner(staff, tenant, admin_client):
    owner = tenant.staff.get()
    attempts = [
        staff.post(member_url(owner, "remove"), follow=True),
        staff.post(member_url(owner, "role"), {"new_role": "viewer"}, follow=True),
        admin_client.post(f"/admin/auth/user/{owner.pk}/change/", {"username": owner.username, "is_staff": "on"}),
    ]
    assert all("last owner" in attempt.text for attempt in attempts)
    tenant.staff.add(StaffFactory())
    staff.post(member_url(owner, "role"), {"new_role": "viewer"})
    assert owner.memberships.get().role == "viewer"


def test_a_removed_owner_cannot_come_back_by_a_link_that_they_saw(invite, staff, tenant):
    link, owner = invite("owner"), tenant.staff.get()
    tenant.staff.add(StaffFactory())
    staff.post(member_url(owner, "remove"))
    assert (staff.post(link).status_code, owner.memberships.count()) == (410, 0)


def test_a_superuser_starts_a_community_in_one_form(admin_client, client):
    form = {"name": "Night Owls", "owner": "Mo", "rate_limit": 600}
    client.post(local(admin_client.post("/admin/start-community/", form, follow=True).context["link"]), ACCOUNT)
    member = Membership.objects.get()
    assert (member.role, member.organization.slug, member.organization.rate_limit) == ("owner", "night-owls", 600)
    assert "An organization has this name" in admin_client.post("/admin/start-community/", form).text


def test_a_password_link_works_once_and_ends_open_sessions(staff, tenant, admin_client, client):
    user = tenant.staff.get()
    link = local(admin_client.post(f"/admin/auth/user/{user.pk}/password-link/").context["link"])
    new = {"new_password1": "another long phrase", "new_password2": "another long phrase"}
    assert client.post(link[:-1], new).status_code == 410
    assert [client.post(link, new).status_code for _ in range(2)] == [302, 410]
    user.refresh_from_db()
    assert (user.check_password("another long phrase"), staff.get("/admin/").status_code) == (True, 302)


def test_two_owners_cannot_each_remove_the_other(tenant):
    first, second = (Membership.objects.create(organization=tenant, user=StaffFactory()) for _ in range(2))
    change_role(first, None, actor="admin second")
    with pytest.raises(UserError, match="last owner"):
        change_role(second, None, actor="admin first")
