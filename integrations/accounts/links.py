"""The pages of invitation links and password links. A link's secret is in its query, which no log keeps."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import LogEntry
from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import password_changed
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.contenttypes.models import ContentType
from django.db import IntegrityError
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from integrations import database
from integrations.accounts import members
from integrations.addresses import public_url
from integrations.admin.base import as_id
from integrations.audit import audit_account
from integrations.models import Invitation
from integrations.refusal import UserError

ROLES_IN_WORDS = {
    "owner": "An owner can do everything in the organization, and manages its members.",
    "moderator": "A moderator records matches, corrects results, bans players and reviews flags.",
    "viewer": "A viewer can look at the organization's matches, players and ladders, and can change nothing.",
}


class _PasswordTokens(PasswordResetTokenGenerator):
    """A token also ends at the account's next entry in the admin's log. Making a new link writes one."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User), object_id=str(user.pk))
        return f"{super()._make_hash_value(user, timestamp)} {entries.aggregate(latest=Max('id'))['latest']}"


def invitation_link(request: HttpRequest, invitation: Invitation) -> str:
    return public_url(request, f"{reverse('join')}?code={members.code_of(invitation)}")


def password_link(request: HttpRequest, user: User) -> str:
    return public_url(request, f"{reverse('new-password')}?code={user.pk}.{_PasswordTokens().make_token(user)}")


def account_page(request: HttpRequest, template: str, title: str, status: int = 200, **context: Any) -> HttpResponse:
    shared = {"site_header": admin.site.site_header, "site_title": admin.site.site_title, "title": title}
    return TemplateResponse(request, f"accounts/{template}.html", shared | context, status=status)


@never_cache
@sensitive_post_parameters()
def join(request: HttpRequest) -> HttpResponse:
    try:
        return _join(request, members.invitation_with(request.GET.get("code", "")))
    except UserError as error:
        return account_page(request, "bad_link", "This link does not work", 410, why=error.message)


def _join(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    if invitation.used_by_id and invitation.used_by_id == request.user.pk:
        return redirect("admin:index")
    members.check_is_waiting(invitation)
    form: Any = None if request.user.is_authenticated else UserCreationForm(request.POST or None)
    if request.method == "POST" and (form is None or form.is_valid()):
        if form is None:
            members.accept(invitation, request.user)
        elif not _join_as_a_new_user(request, invitation, form):
            form.add_error("username", "Somebody has just taken this name.")
        if request.user.is_authenticated:
            messages.success(request, f"You are now a member of {invitation.organization}.")
            return redirect("admin:index")
    title = f"Join {invitation.organization}"
    return account_page(request, "join", title, invitation=invitation, form=form, role=ROLES_IN_WORDS[invitation.role])


def _join_as_a_new_user(request: HttpRequest, invitation: Invitation, form: Any) -> bool:
    # Hashing the password is slow, so it is done before the transaction.
    user = form.save(commit=False)
    user.is_staff = True
    try:
        with database.write():
            user.save()
            members.accept(invitation, user)
    except IntegrityError:
        return False
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return True


@never_cache
@sensitive_post_parameters()
def new_password(request: HttpRequest) -> HttpResponse:
    pk, _, token = request.GET.get("code", "").partition(".")
    user = User.objects.filter(pk=min(as_id(pk), 2**31 - 1), is_active=True).first()
    if user and _PasswordTokens().check_token(user, token):
        old_password = user.password
        form = SetPasswordForm(user, request.POST or None)
        if not form.is_valid():
            return account_page(request, "new_password", f"A new password for {user}", form=form)
        form.save(commit=False)
        with database.write():
            # If the link is sent twice at once, only the first sending finds the old password.
            if User.objects.filter(pk=user.pk, password=old_password).update(password=user.password):
                password_changed(form.cleaned_data["new_password1"], user)
                audit_account(user, f"admin {user}", "Chose a new password by a link.")
                messages.success(request, "Your password is changed. Sign in with it.")
                return redirect("admin:login")
    why = "This link has been used or replaced, has expired, or is not whole."
    return account_page(request, "bad_link", "This link does not work", 410, why=why)
