"""The admin's menus. They go by task, and have only what the user's roles and organizations call for."""

from typing import Any

from django.urls import reverse

from integrations.credentials import FIRST_CREDENTIAL
from integrations.models import Credential, Role
from integrations.tenancy import has_role, visible_to

Links = list[tuple[str, str]]


def has_game_servers(user: Any) -> bool:
    """The credential that a first run makes counts only once it has been used, since a club never asked for it."""
    credentials = Credential.objects.exclude(name=FIRST_CREDENTIAL, usage=None, refusals=None)
    return visible_to(user, credentials).exists()


def menus_for(request: Any) -> list[tuple[str, Links]]:
    def lists(role: Role | None, **titles: str) -> Links:
        if not has_role(request, role, to_look=True):
            return []
        return [(title, reverse(f"admin:{model}_changelist")) for model, title in titles.items()]

    def pages(role: Role | None, *named: tuple[str, str]) -> Links:
        return [(title, reverse(name)) for title, name in named] if has_role(request, role) else []

    connect = pages(Role.OWNER, ("Connect a game", "admin:connect"))
    moderation = [
        *lists(Role.MODERATOR, ratings_flag="Flags"),
        *lists(Role.VIEWER, ratings_match="Matches", ratings_player="Players", ratings_correction="Corrections"),
    ]
    organization = [
        *lists(Role.VIEWER, playlists_playlist="Playlists"),
        *lists(Role.OWNER, ratings_recordinglink="Recording links", ratings_webhook="Discord and webhooks"),
        *lists(Role.OWNER, integrations_membership="Members", integrations_invitation="Invitations"),
        *lists(Role.OWNER, integrations_auditentry="Audit log"),
        *lists(Role.VIEWER, integrations_organization="Organizations"),
    ]
    hosting = [
        *lists(None, auth_user="Users"),
        *pages(None, ("Usage", "admin:usage"), ("Start a community", "admin:start-community")),
    ]
    servers = []
    if has_game_servers(request.user):
        servers = [
            *connect,
            *lists(Role.OWNER, integrations_credential="Credentials", integrations_refusedrequest="Refused requests"),
            *lists(Role.VIEWER, integrations_app="Apps", integrations_server="Servers"),
            *lists(Role.VIEWER, ratings_gamemap="MatchZy maps", ratings_job="Background jobs"),
            *pages(Role.VIEWER, ("API reference", "api-docs")),
        ]
    else:
        organization += connect
    menus = {"Moderation": moderation, "Game servers": servers, "Organization": organization, "Hosting": hosting}
    return [(title, links) for title, links in menus.items() if links]
