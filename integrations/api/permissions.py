"""A view is closed to everybody until it has a `required_scope`."""

from typing import TYPE_CHECKING

from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from integrations.api.authentication import Caller, caller_of
from integrations.refusal import Refusal

if TYPE_CHECKING:
    # DRF imports the policy classes while it defines its views.
    from rest_framework.views import APIView

# The `required_scope` of a view that any valid token may call.
NO_SCOPE = "none"


class CallerPermission(BasePermission):
    def has_permission(self, request: Request, view: "APIView") -> bool:
        caller = caller_of(request)
        if caller is None:
            return False
        if refusal := self.why_refused(caller, view):
            # DRF checks throttles only after permissions, but a refused request must count toward the rate limit too.
            view.check_throttles(request)
            raise refusal
        return True

    def why_refused(self, caller: Caller, view: "APIView") -> Refusal | None:
        raise NotImplementedError


class IsAppOrServer(CallerPermission):
    def why_refused(self, caller: Caller, view: "APIView") -> Refusal | None:
        return needs_an_owner() if caller.is_organization else None


class HasScope(CallerPermission):
    """Require the view's scope. A view may also accept a `lesser_scope`, and must then limit such callers itself."""

    def why_refused(self, caller: Caller, view: "APIView") -> Refusal | None:
        scope = getattr(view, "required_scope", None)
        if scope is None:
            return Refusal(403, "missing_scope", "This route declares no scope, so no credential may call it.")
        if scope == NO_SCOPE or scope in caller.scopes or getattr(view, "lesser_scope", None) in caller.scopes:
            return None
        return missing_scope(scope)


def missing_scope(scope: str) -> Refusal:
    return Refusal(403, "missing_scope", f"This credential lacks the {scope} scope.")


def needs_an_owner() -> Refusal:
    return Refusal(403, "wrong_credential", "This needs the credential of an app or a server, not of an organization.")
