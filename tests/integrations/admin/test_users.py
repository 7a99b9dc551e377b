from django.contrib.auth.models import User
from django.test import Client

from tests.support.factories import StaffFactory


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
    assert "A superuser can." in refused.text


def test_an_expired_form_says_so(db):
    refused = Client(enforce_csrf_checks=True).post("/admin/login/")
    assert refused.status_code == 403
    assert "This form has expired" in refused.text
