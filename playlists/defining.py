from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Max

from integrations import database
from integrations.audit import Topic, audit
from integrations.refusal import Refusal
from playlists.kept_settings import as_set_by_hand
from playlists.lookup import playlists
from playlists.models import Generation, Playlist, RuleSet
from playlists.presets import with_preset
from playlists.rule_text import differences
from playlists.rules import ALL_SETTINGS, Rules, read_rules, with_settings

MAX_PLAYLISTS_PER_OWNER = 50


class PlaylistRefused(Refusal):
    """A declaration is valid but cannot be applied. The other declarations in its request are still applied."""

    def __init__(self, reason: str) -> None:
        super().__init__(409, "playlist_refused", reason)


@dataclass
class DefineOutcome:
    created: int = 0
    updated: int = 0
    refused: list[tuple[str, str]] = field(default_factory=list)
    # The paths of settings that the playlist's model does not have.
    ignored: list[str] = field(default_factory=list)


def define_playlists(*, owner_id: int, declarations: list[dict[str, Any]], actor: str) -> DefineOutcome:
    """Apply a lobby's declarations. Each is also stored, so that the admin can show what the lobby will set again."""
    outcome = DefineOutcome()
    seen: set[str] = set()
    with database.write():
        for index, fields in enumerate(declarations):
            try:
                if fields["id"] in seen:
                    raise PlaylistRefused("This id is listed twice; only the first is used.")
                seen.add(fields["id"])
                check_starts_from(owner_id, fields, coming={other["id"] for other in declarations})
                playlist, action = define_playlist(
                    owner_id=owner_id, fields=fields, actor=actor, within=f"playlists[{index}]"
                )
            except PlaylistRefused as refusal:
                outcome.refused.append((fields["id"], refusal.message))
                continue
            if action == "created":
                outcome.created += 1
            elif action == "updated":
                outcome.updated += 1
            unused = (fields.keys() & ALL_SETTINGS) - playlist.rules.settings().keys()
            outcome.ignored += [f"playlists[{index}].{name}" for name in sorted(unused)]
            if playlist.declared != fields:
                Playlist.objects.filter(pk=playlist.pk).update(declared=fields)
    return outcome


def define_playlist(
    *, owner_id: int, fields: dict[str, Any], actor: str, within: str = "", fitted_because: str = ""
) -> tuple[Playlist, str]:
    """Apply one declaration. Return the playlist, and "created", "updated" or "unchanged".

    `within` is its place in a lobby's request. Settings that come from a fit have a reason, and may be tuned again.
    """
    # The lock is exclusive, so that rules never change during a filing, and two requests cannot both pass the limit.
    with database.owner_transaction(owner_id, exclusive=True):
        playlist = playlists().filter(owner=owner_id, slug=fields["id"]).first()
        if playlist is None:
            playlist = _create(owner_id, fields, actor, within)
            audit(playlist, actor, Topic.RULES, f"Added the playlist “{playlist.name}”, under {playlist.rules.title}.")
            return playlist, "created"

        if fields.get("model", playlist.rules.model) != playlist.rules.model:
            raise PlaylistRefused(
                f"The model is {playlist.rules.model}, and its stored ratings would change meaning under another. "
                "An admin can change it by re-rating the playlist."
            )
        rules = with_settings(playlist.rules, fields, within=within)
        if rules.rank_points != playlist.rules.rank_points:
            raise PlaylistRefused(
                "rankPoints changes what every stored score means. An admin can change it by re-rating the playlist."
            )
        if not fitted_because:
            rules = as_set_by_hand(playlist.rules, rules, fields if within else ())
        changed = _update_description(playlist, fields)
        check_model_rates_teams(rules, playlist.teams)
        changes = "; ".join(differences(playlist.rules, rules)) or "its name, its game or its teams"
        if rules != playlist.rules:
            # The new rules start after every match so far, even if the clock has been set back.
            playlist.watermark = max(database.clock(), playlist.watermark + 1)
            playlist.rule_set = add_rule_set(
                playlist.pk, rules, since=playlist.watermark, actor=actor, reason=fitted_because
            )
        elif not changed:
            return playlist, "unchanged"
        playlist.save(update_fields=["name", "game", "teams", "team_size", "rule_set", "watermark"])
        audit(playlist, actor, Topic.RULES, f"Changed the playlist “{playlist.name}”: {changes.removesuffix('.')}.")
        return playlist, "updated"


def check_model_rates_teams(rules: Rules, teams: int) -> None:
    if teams > rules.max_sides:
        raise PlaylistRefused(f"{rules.model} rates two sides, so teams cannot be {teams}.")


def check_starts_from(owner_id: int, fields: dict[str, Any], coming: Collection[str] = ()) -> None:
    """Refuse a new `startsFrom` that names no other playlist. `coming` are the ids in the same request."""
    source = fields.get("startsFrom")
    if not source:
        return
    own = {playlist.slug: playlist.rules.settings() for playlist in playlists().filter(owner=owner_id)}
    is_new = source != own.get(fields["id"], {}).get("startsFrom")
    if is_new and (source == fields["id"] or source not in {*own, *coming}):
        raise PlaylistRefused("startsFrom must be the id of another playlist of the same app or server.")


def check_playlist_limit(owner_id: int) -> None:
    if playlists().filter(owner=owner_id).count() >= MAX_PLAYLISTS_PER_OWNER:
        raise PlaylistRefused(f"An app or a server has at most {MAX_PLAYLISTS_PER_OWNER} playlists.")


def add_rule_set(
    playlist_id: int,
    rules: Rules,
    *,
    since: int,
    actor: str,
    added: int = 0,
    supersedes: int | None = None,
    reason: str = "",
) -> RuleSet:
    """Store the next version of a playlist's rules. The caller must hold the owner's lock exclusively."""
    latest = RuleSet.objects.filter(playlist=playlist_id).aggregate(latest=Max("version", default=0))["latest"]
    return RuleSet.objects.create(
        playlist_id=playlist_id,
        version=latest + 1,
        settings_json=rules.as_json(),
        since=since,
        actor=actor,
        added=added,
        supersedes=supersedes,
        reason=reason,
    )


def _create(owner_id: int, fields: dict[str, Any], actor: str, within: str) -> Playlist:
    rules = as_set_by_hand(None, read_rules(with_preset(fields), within=within), fields if within else ())
    # The three rows point at each other, and foreign keys are checked only at commit.
    playlist = Playlist(owner_id=owner_id, slug=fields["id"], rule_set_id=0, generation_id=0)
    _update_description(playlist, fields)
    check_model_rates_teams(rules, playlist.teams)
    check_playlist_limit(owner_id)
    playlist.save()
    playlist.rule_set = add_rule_set(playlist.pk, rules, since=database.clock(), actor=actor)
    playlist.generation = Generation.objects.create(playlist=playlist, base_rule_set=playlist.rule_set)
    playlist.save()
    return playlist


def _update_description(playlist: Playlist, fields: dict[str, Any]) -> bool:
    """Copy the name, the game and the team sizes from `fields`, and return whether any of them changed."""
    before = (playlist.name, playlist.game, playlist.teams, playlist.team_size)
    playlist.name = fields.get("name", playlist.name).strip() or playlist.slug
    playlist.game = fields.get("game", playlist.game).strip()
    playlist.teams = fields.get("teams", playlist.teams)
    playlist.team_size = fields.get("teamSize", playlist.team_size)
    return before != (playlist.name, playlist.game, playlist.teams, playlist.team_size)
