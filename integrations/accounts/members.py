"""Change who belongs to an organization. It always keeps an owner who can sign in."""

from typing import Any

from django.core import signing
from django.db.models import QuerySet
from django.utils import timezone

from integrations import database, limits
from integrations.audit import Topic, audit
from integrations.models import Invitation, Membership, Organization, Role
from integrations.refusal import UserError

WHY_NOT = {
    "used": "This invitation has already been used.",
    "revoked": "This invitation has been revoked.",
    "expired": "This invitation has expired.",
}


def lock(organization_id: int) -> None:
    """Run changes to one organization's members one at a time. Otherwise two owners could each remove the other."""
    list(Organization.objects.filter(pk=organization_id).select_for_update(no_key=True))


def is_last_owner(membership: Membership) -> bool:
    active_owners = Membership.objects.filter(role=Role.OWNER, user__is_active=True, user__is_staff=True)
    return list(active_owners.filter(organization=membership.organization_id)) == [membership]


def check_is_not_the_last_owner(membership: Membership) -> None:
    """Call this in the transaction that takes the member's role or access away."""
    lock(membership.organization_id)
    if is_last_owner(membership):
        raise UserError(f"{membership} is the last owner of {membership.organization}. Give it another owner first.")


def change_role(membership: Membership, role: str | None, *, actor: str) -> None:
    """Give a member another role, or remove them if it is None."""
    rows = Membership.objects.filter(pk=membership.pk)
    with database.write():
        if role != Role.OWNER:
            check_is_not_the_last_owner(membership)
            if rows.filter(role=Role.OWNER).exists():
                revoke_waiting_invitations(membership.organization.invitations.all())
        if role is None:
            audit(membership, actor, Topic.MEMBERS, f"Removed {membership}, who had the role of {membership.role}.")
            rows.delete()
        elif rows.exclude(role=role).update(role=role):
            audit(membership, actor, Topic.MEMBERS, f"Gave {membership} the role of {role}.")


def revoke_waiting_invitations(invitations: QuerySet[Invitation]) -> int:
    """Call this when somebody who could read their links loses that access, or they could come back by one."""
    return invitations.filter(used_by=None, revoked_at=None).update(revoked_at=timezone.now())


def _signer() -> signing.Signer:
    return signing.Signer(salt="invitation", sep=".")


def code_of(invitation: Invitation) -> str:
    # The time keeps a code from fitting another invitation that gets the same id after a restore.
    return _signer().sign(f"{invitation.pk}-{invitation.created_at:%Y%m%d%H%M%S%f}")


def invitation_with(code: str) -> Invitation:
    try:
        pk = _signer().unsign(code).partition("-")[0]
    except signing.BadSignature:
        raise UserError("This link is not whole. Copy all of it.") from None
    invitation = Invitation.objects.filter(pk=pk, organization__being_deleted=False).first()
    if invitation is None or code_of(invitation) != code:
        raise UserError("This invitation no longer exists.")
    return invitation


def check_is_waiting(invitation: Invitation) -> None:
    if invitation.status != "waiting":
        raise UserError(WHY_NOT[invitation.status])
    if invitation.organization.suspended:
        raise UserError("The host has suspended this organization.")


def accept(invitation: Invitation, user: Any) -> None:
    """Spend an invitation. A member who already has a higher role keeps it."""
    with database.write():
        lock(invitation.organization_id)
        invitation.refresh_from_db()
        check_is_waiting(invitation)
        members = invitation.organization.memberships
        if members.exclude(user=user).count() >= limits.MAX_MEMBERS:
            raise UserError(f"An organization has at most {limits.MAX_MEMBERS} members.")
        Invitation.objects.filter(pk=invitation.pk).update(used_by=user)
        membership, _ = members.get_or_create(user=user, defaults={"role": invitation.role})
        if membership.role not in Role(invitation.role).and_above:
            membership.role = invitation.role
            membership.save()
        text = f"Joined as {membership.role}, by the invitation for “{invitation}”."
        audit(invitation, f"admin {user.get_username()}", Topic.MEMBERS, text)
