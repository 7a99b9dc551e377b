import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.test import Client

from tests.support.factories import StaffFactory
from tests.support.marks import only_once

pytestmark = only_once


def test_a_superuser_cannot_take_away_their_own_access(admin_client, admin_user):
    assert admin_client.post(f"/admin/auth/user/{admin_user.pk}/change/", {"username": "boss"}).status_code == 302
    assert User.objects.values_list("username", "is_active", "is_staff", "is_superuser").get() == (
        "boss",
        True,
        True,
        True,
    )


def test_a_user_is_made_inactive_and_not_deleted_so_that_their_record_stays(admin_client):
    user = StaffFactory()
    assert admin_client.post(f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"}).status_code == 403
    admin_client.post(f"/admin/auth/user/{user.pk}/change/", {"username": user.username})
    assert not User.objects.get(pk=user.pk).is_active


def test_a_forbidden_page_says_so_within_the_admin(staff):
    refused = staff.get("/admin/auth/user/")
    assert refused.status_code == 403
    assert "Only a superuser can manage users." in refused.text


def test_an_expired_form_says_so(db):
    refused = Client(enforce_csrf_checks=True).post("/admin/login/")
    assert refused.status_code == 403
    assert "This form has expired" in refused.text


DISABLED = {"usable_password": "false", "unset-password": "Disable"}


def test_a_password_cannot_be_disabled(admin_client, admin_user):
    url = f"/admin/auth/user/{admin_user.pk}/password/"
    assert "Disable" not in admin_client.get(url).text
    assert "This field is required" in admin_client.post(url, DISABLED).text
    assert User.objects.get().has_usable_password()


def test_a_user_cannot_be_added_without_a_password(admin_client):
    assert admin_client.post("/admin/auth/user/add/", {"username": "bo", **DISABLED}).status_code == 200
    assert not User.objects.filter(username="bo").exists()


def test_a_user_is_added_and_their_password_is_reset(admin_client):
    first, second = (dict.fromkeys(("password1", "password2"), text) for text in ("a first secret", "a second secret"))
    admin_client.post("/admin/auth/user/add/", {"username": "bo", **first})
    user = User.objects.get(username="bo")
    assert (user.is_staff, user.check_password("a first secret")) == (True, True)
    assert admin_client.post(f"/admin/auth/user/{user.pk}/password/", second).status_code == 302
    assert User.objects.get(username="bo").check_password("a second secret")


@pytest.mark.parametrize("lost", ["is_active", "is_staff", "is_superuser"])
def test_two_superusers_cannot_remove_each_other_at_the_same_moment(admin_client, admin_user, monkeypatch, lost):
    other = StaffFactory(is_superuser=True)
    has_permission = admin.site.has_permission

    def lose_access_once_admitted(request):
        is_admitted = has_permission(request)
        User.objects.filter(pk=admin_user.pk).update(**{lost: False})
        return is_admitted

    monkeypatch.setattr(admin.site, "has_permission", lose_access_once_admitted)
    assert admin_client.post(f"/admin/auth/user/{other.pk}/change/", {"username": other.username}).status_code == 403
    assert User.objects.filter(is_active=True, is_staff=True, is_superuser=True).get() == other


def test_resetting_a_password_does_not_undo_a_removal_made_at_the_same_moment(admin_client, monkeypatch):
    user, set_password = StaffFactory(), User.set_password

    def be_removed_while_hashing(self, password):
        User.objects.filter(pk=user.pk).update(is_active=False)
        set_password(self, password)

    monkeypatch.setattr(User, "set_password", be_removed_while_hashing)
    admin_client.post(
        f"/admin/auth/user/{user.pk}/password/", dict.fromkeys(("password1", "password2"), "a new secret")
    )
    user.refresh_from_db()
    assert (user.is_active, user.check_password("a new secret")) == (False, True)
