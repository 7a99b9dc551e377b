from typing import Annotated

from msgspec import Meta

from integrations.api.decoding import FieldProblem
from integrations.api.endpoint import Endpoint, operation
from integrations.api.wire import Answer, PlayerKey, Shape, player_key, text
from integrations.models import Scope
from integrations.refusal import invalid
from ratings.analysis.forecasts.predicting import Entrants, read_entrants
from ratings.analysis.matchmaking.lobbies import Ticket, Tolerance
from ratings.analysis.matchmaking.matchmaking import matchmake
from ratings.api.examples import ANN, BO, CY, PLAYLIST
from ratings.api.shapes import Banned, PlaylistBody, Spread
from ratings.filing.submissions import MAX_PLAYERS
from ratings.queries.current import banned_among

MAX_QUEUE = 1000
MAX_REGIONS = 32
HOUR_SECONDS = 3600
USUAL = Tolerance()

Region = Annotated[str, text(64, 1)]


class QueueTicket(Shape):
    id: Annotated[str, text(128, 1)]
    players: Annotated[list[PlayerKey], Meta(min_length=1, max_length=64, description="They share a side.")]
    waited: Annotated[float, Meta(ge=0, le=1e8, description="This is in seconds.")] = 0
    regions: Annotated[list[Region], Meta(max_length=MAX_REGIONS, description="By default, any will do.")] | None = None


class MatchmakeRequest(PlaylistBody, kw_only=True):
    tickets: Annotated[list[QueueTicket], Meta(max_length=MAX_QUEUE)]
    teams: Annotated[int, Meta(ge=2, le=64, description="The default is the playlist's number.")] | None = None
    team_size: Annotated[int, Meta(ge=1, le=64, description="The default is the playlist's size.")] | None = None
    limit: Annotated[int, Meta(ge=0, le=MAX_QUEUE, description="Form at most this many matches.")] | None = None
    max_spread: Annotated[float, Meta(ge=0, le=1e6, description="A new ticket accepts this spread.")] = USUAL.at_first
    spread_per_second: Annotated[float, Meta(gt=0, le=1e6, description="Each second of waiting adds this.")] = (
        USUAL.per_second
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        ids: set[str] = set()
        keys: set[str] = set()
        for number, ticket in enumerate(self.tickets):
            if ticket.id in ids:
                raise FieldProblem(f"tickets[{number}].id", "is that of an earlier ticket")
            ids.add(ticket.id)
            for index, sent in enumerate(ticket.players):
                field = f"tickets[{number}].players[{index}]"
                ticket.players[index] = key = player_key(field, sent)
                if key in keys:
                    raise FieldProblem(field, "is in the queue twice")
                keys.add(key)
        if len(keys) > MAX_QUEUE:
            raise FieldProblem("tickets", f"must have at most {MAX_QUEUE:,} players in all")
        if len({region for ticket in self.tickets for region in ticket.regions or ()}) > MAX_REGIONS:
            raise FieldProblem("tickets", f"must name at most {MAX_REGIONS} regions in all")


class FormedMatch(Shape):
    tickets: list[str]
    sides: list[list[str]]
    region: Annotated[str, Meta(description="This is null if any region will do.")] | None
    win: list[float]
    quality: float
    spread: Spread


class FormedMatches(Answer):
    matches: list[FormedMatch]
    waiting: Annotated[list[str], Meta(description="These tickets are in no match. Send them again.")]
    banned: Banned


class MatchmakeView(Endpoint):
    """Form matches from a queue.

    Send the whole queue every few seconds. Nothing is stored, and the same request gets the same answer. Those who
    have waited longest are served first, and a lobby is formed once its spread is acceptable to the longest-waiting of
    its tickets. A ticket with a banned player is in neither list.
    """

    required_scope = Scope.RATING_READ

    @operation(
        example={
            **PLAYLIST,
            "tickets": [
                {"id": "t1", "players": [ANN], "waited": 120, "regions": ["eu", "us"]},
                {"id": "t2", "players": [BO], "regions": ["eu"]},
                {"id": "t3", "players": [CY], "regions": ["asia"]},
            ],
        }
    )
    def post(self, body: MatchmakeRequest) -> FormedMatches:
        keys = [key for ticket in body.tickets for key in ticket.players]
        entrants = read_entrants(self.caller.owner_id, body.playlist, keys)
        # Ratings age with time, which would make the chances of two equal requests differ in their last digits.
        entrants = entrants._replace(now=entrants.now - entrants.now % HOUR_SECONDS)
        teams, team_size = _shape(body, entrants)
        banned = banned_among(self.caller.owner_id, keys)
        allowed = [ticket for ticket in body.tickets if set(banned).isdisjoint(ticket.players)]
        ids = _tickets(allowed, entrants, keys)
        tolerance = Tolerance(body.max_spread, body.spread_per_second)
        matches = [
            FormedMatch(
                [ids[ticket] for ticket in sorted(match.lobby.tickets, key=lambda ticket: ticket.players)],
                [[keys[player] for player in side] for side in match.sides],
                match.region,
                *match.odds,
                match.lobby.spread,
            )
            for match in matchmake(entrants, list(ids), teams, team_size, tolerance, body.limit)
        ]
        placed = {ticket for match in matches for ticket in match.tickets}
        return FormedMatches(matches, [ticket.id for ticket in allowed if ticket.id not in placed], banned)


def _shape(body: MatchmakeRequest, entrants: Entrants) -> tuple[int, int]:
    teams = body.teams or entrants.playlist.teams
    team_size = body.team_size or entrants.playlist.team_size
    rules = entrants.engine.rules
    if teams > rules.max_sides:
        raise invalid("teams", f"must be two, because {rules.model} rates two sides")
    if teams * team_size > MAX_PLAYERS:
        raise invalid("teams", f"times teamSize must be at most {MAX_PLAYERS}, the most players that a match can have")
    for number, ticket in enumerate(body.tickets):
        if len(ticket.players) > team_size:
            raise invalid(f"tickets[{number}].players", f"are more than a side of {team_size} can hold")
    return teams, team_size


def _tickets(sent: list[QueueTicket], entrants: Entrants, keys: list[str]) -> dict[Ticket, str]:
    """Return the tickets with their ids. One that has a second key of somebody who has waited longer is left out."""
    positions = {key: position for position, key in enumerate(keys)}
    queued: set[int] = set()
    ids = {}
    for ticket in sorted(sent, key=lambda ticket: (-ticket.waited, ticket.id)):
        players = [positions[key] for key in ticket.players]
        standings = [entrants.skills[player] for player in players]
        people = [standing.player_id for standing in standings if standing.player_id]
        if len(set(people) - queued) == len(people):
            queued.update(people)
            regions = list(dict.fromkeys(ticket.regions or ()))
            ids[Ticket(players, [standing.rating for standing in standings], ticket.waited, regions)] = ticket.id
    return ids
