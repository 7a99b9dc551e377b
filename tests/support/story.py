"""A story does random things to a playlist, and can tell its corrected history again from the start."""

import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import NamedTuple

from integrations.times import from_datetime
from ratings.corrections.kinds import Recompute
from ratings.corrections.requesting import request_correction
from ratings.models import Season
from ratings.transfer.imports.history import imports_in_effect
from ratings.transfer.imports.kinds import UndoImport
from ratings.worker.schedule import schedule_close
from tests.support.fair_play import add_flag
from tests.support.jobs import request_rerate, run_waiting_jobs, tick
from tests.support.lobby import MODELS, result, succeeded

# What a story does to bring about each kind of correction. A test checks that no kind is left out.
ACTIONS = {
    "void": ["void", "void_player", "void_flag", "undo_seed"],
    "restore": ["restore", "restore_player", "restore_flag"],
    "amend": ["amend", "move"],
    "adjust": ["adjust"],
    "seed": ["seed"],
    "ban": ["ban"],
    "unban": ["unban"],
    "merge": ["merge"],
    "erase": ["erase"],
    "close": ["close"],
    "calendar": ["define"],
    "finalize": ["finalize"],
    "rerate": ["rerate"],
    "recompute": ["recompute"],
    "import": ["import_file"],
    "undo": ["undo_import"],
    "late": ["late", "late"],
}
CORRECTIONS = [action for actions in ACTIONS.values() for action in actions]
# After these, the story has to know the outcome before it goes on.
CANNOT_WAIT = {"close", "define", "finalize", "rerate", "import_file", "undo_seed"}


class Cause(NamedTuple):
    by: str
    # The number of the flag or of the ban.
    source: int = 0
    person: str = ""


class StandingBan(NamedTuple):
    number: int
    person: str
    until: datetime | None


@dataclass
class Event:
    when: datetime
    kind: str
    body: dict = field(default_factory=dict)
    voided: set[Cause] = field(default_factory=set)


class Story:
    """Acts on one lobby at random, and keeps the history as it should now be told."""

    def __init__(self, seed, model, new_lobby, travel, rank_points=False):
        self.dice = random.Random(seed)
        self.new_lobby, self.travel = new_lobby, travel
        self.rules = {"model": model, "rankPoints": rank_points, **self.some_settings(model)}
        self.model = model
        self.lobby = new_lobby(**self.rules)
        self.now = datetime(2040, 1, 1, tzinfo=UTC)
        self.events = []
        # Whom each key in use stands for. An erased person keeps playing in the history under no key.
        self.people = {key: key for key in "abcdefg"}
        self.merged = {}
        self.bans = []
        self.numbers = count(1)
        self.flags = []
        # Each final season's dates and results, as they were when it was made final.
        self.finals = {}
        self.done = set()
        self.seconds_back = 0

    def some_settings(self, model):
        choose = self.dice.choice
        return {
            "minParticipation": choose([0, 0.25, 0.5]),
            "leaverTakesLoss": choose([True, False]),
            "seasonLength": choose(["manual", "monthly", "quarterly"]),
            "seasonReset": choose(["squish", "soft", "none"]),
            "seasonCarry": choose([0, 0.6]),
            "seasonPlacementGames": choose([0, 1, 2]),
            "divisions": [{"name": f"From {start}", "from": start} for start in range(700, 1800, 40)],
            "demotionMargin": choose([0, 30, 200]),
            "regularGames": choose([1, 1, 2]),
            "timeZone": choose(["UTC", "UTC", "Pacific/Auckland", "America/Los_Angeles"]),
            "placementGames": choose([0, 2]),
            "roleAdvantage": choose([{}, {"attack": 90}]),
            "roleAdvantageByMap": choose([{}, {"harbour": {"defend": 120}}]),
            "partyAdvantage": choose([0, 55]),
            "statWeights": choose([{}, {"kills": 0.5, "caps": 1}]),
            "statStyle": choose([0, 150]),
            "marginWeight": choose([0, 0.2]),
            "marginReplacesResult": choose([True, False]),
            "newcomerGap": choose([0, 300]),
            "pointsOffset": choose([0, -70, 150]),
            "tau": choose([0.3, 1.2]),
            "kFactor": choose([16, 40] if model == "elo_performance" else [0.2, 0.5]),
        }

    def person(self, name):
        return self.person(self.merged[name]) if name in self.merged else name

    def some_result(self):
        keys = self.dice.sample(sorted(self.people), self.dice.randint(2, 4))
        seats = [
            {
                "player": key,
                "participation": self.dice.choice([1, 1, 0.4, 0.1]),
                "leaver": self.dice.random() < 0.1,
                "stats": {"kills": self.dice.randint(0, 9), "deaths": 4, "adr": 70, "caps": self.dice.randint(0, 3)},
                "party": self.dice.choice([None, "x", "x"]),
            }
            for key in keys
        ]
        placements = self.dice.choice([[1, 2], [2, 1], [1, 1]])
        points = [self.dice.randint(0, 5), 2]
        details = {
            "map": self.dice.choice([None, "harbour", "docks"]),
            "roles": self.dice.choice([None, ["attack", "defend"], ["defend", "attack"]]),
            "tags": self.dice.choice([None, {"region": "europe"}]),
            **self.dice.choice([{"scores": points}, {"sets": [points, [3, 1]]}]),
        }
        return result(seats[::2], seats[1::2], placements=placements, **details)

    def recorded(self, body):
        sides = [[seat | {"player": self.people[seat["player"]]} for seat in side] for side in body["sides"]]
        return body | {"sides": sides}

    def matches(self):
        return [event for event in self.events if event.kind == "match"]

    def step(self, action=None):
        self.now += timedelta(days=self.dice.choice([1, 2, 9]), seconds=7)
        action = action or (self.dice.choice(CORRECTIONS) if self.matches() and self.dice.random() < 0.6 else "play")
        # The worker is often behind, so corrections and boundaries share a rebuild, with live matches among them.
        if action not in CANNOT_WAIT and self.dice.random() < 0.6:
            self.travel(*self.now.timetuple()[:6], playlists=self.lobby.owner.playlists)
            getattr(self, action)()
        else:
            arrive(self.lobby, self.now, self.travel)
            getattr(self, action)()
            run_waiting_jobs()
        self.done.add(action)

    def some_time_back(self):
        """In a second of its own, since the order within one would be that of filing."""
        self.seconds_back += 1
        return self.now - timedelta(days=self.dice.choice([0, 1, 3, 12, 40]), hours=7, seconds=500 * self.seconds_back)

    def ask(self, route, **body):
        succeeded(self.lobby.ask(route, **body), 202)

    def late(self):
        when = self.some_time_back()
        body = self.some_result() | {"matchId": f"match-{len(self.matches())}"}
        self.lobby.play(**body, playedAt=when.timestamp())
        self.events.append(Event(when, "match", self.recorded(body)))

    def move(self):
        event, when = self.dice.choice(self.matches()), self.some_time_back()
        self.amend(event, playedAt=when.timestamp())
        event.when = when

    def play(self):
        body = self.some_result() | {"matchId": f"match-{len(self.matches())}"}
        self.lobby.play(**body)
        self.events.append(Event(self.now, "match", self.recorded(body)))

    def void(self):
        event = self.dice.choice(self.matches())
        self.ask("rating/void", matchId=event.body["matchId"])
        event.voided.add(Cause("id"))

    def restore(self):
        event = self.dice.choice([event for event in self.matches() if event.voided] or self.matches())
        every_void = self.dice.random() < 0.3
        answer = self.lobby.ask("rating/restore", matchId=event.body["matchId"], everyVoid=every_void)
        assert answer.status_code == 202 or Cause("id") not in event.voided
        event.voided = set() if every_void else event.voided - {Cause("id")}

    def void_player(self):
        key, person = self.somebody()
        self.ask("rating/void", player=key)
        self.void_matches(Cause("player", person=person))

    def restore_player(self):
        key, person = self.somebody(cause.person for event in self.matches() for cause in event.voided)
        self.ask("rating/restore", player=key)
        standing = {ban.number for ban in self.standing_bans()}
        self.take_back(lambda cause: self.person(cause.person) == person and cause.source not in standing)

    def void_flag(self):
        event = self.dice.choice(self.matches())
        keys = [key for key in self.known_keys() if self.person(self.people[key]) in self.people_in(event)]
        if keys:
            flag = add_flag(self.lobby.playlist(), keys[0], event.body["matchId"]).pk
            self.ask("rating/void", flag=flag)
            event.voided.add(Cause("flag", flag))
            self.flags.append(flag)

    def restore_flag(self):
        if self.flags:
            flag = self.dice.choice(self.flags)
            self.ask("rating/restore", flag=flag)
            self.take_back(Cause("flag", flag).__eq__)

    def void_matches(self, cause):
        for event in self.matches():
            if cause.person in self.people_in(event):
                event.voided.add(cause)

    def take_back(self, is_own):
        for event in self.matches():
            event.voided = {cause for cause in event.voided if not is_own(cause)}

    def known_keys(self):
        return sorted(self.lobby.owner.players.filter(key__in=self.people).values_list("key", flat=True))

    def somebody(self, likely=()):
        """Return a key and its person, who is one of these people if any of them still has a key."""
        people = {key: self.person(self.people[key]) for key in self.known_keys()}
        likely = set(map(self.person, likely))
        key = self.dice.choice([key for key in people if people[key] in likely] or list(people))
        return key, people[key]

    def standing_bans(self):
        return [ban for ban in self.bans if ban.until is None or ban.until > self.now]

    def banned(self):
        return {self.person(ban.person) for ban in self.standing_bans()}

    def ban(self):
        key, person = self.somebody(self.banned() if self.dice.random() < 0.4 else ())
        until = self.dice.choice([None, self.now + timedelta(hours=self.dice.choice([1, 200]))])
        with_matches = self.dice.random() < 0.7
        self.ask("player/ban", player=key, voidMatches=with_matches, until=until and until.timestamp())
        self.bans.append(StandingBan(next(self.numbers), person, until))
        if with_matches:
            self.void_matches(Cause("ban", self.bans[-1].number, person))

    def unban(self):
        key, person = self.somebody(self.banned())
        self.ask("player/unban", player=key)
        lifted = {ban.number for ban in self.standing_bans() if self.person(ban.person) == person}
        self.bans = [ban for ban in self.bans if ban.number not in lifted]
        self.take_back(lambda cause: cause.by == "ban" and cause.source in lifted)

    def recompute(self):
        request_correction(Recompute().draft(self.lobby.playlist()), actor="a test")

    def some_file(self):
        times = [self.some_time_back().timestamp() for _ in range(self.dice.randint(1, 4))]
        return [self.some_result() | {"matchId": f"imported-{time}", "playedAt": time} for time in times]

    def import_file(self):
        """The history does not keep these matches, because every import is undone before it is told again."""
        self.lobby.import_file(self.some_file(), "--add")

    def undo_import(self):
        if standing := imports_in_effect(self.lobby.playlist().pk):
            undo = UndoImport(self.dice.choice(standing).pk)
            request_correction(undo.draft(self.lobby.playlist()), actor="a test")

    def amend(self, event=None, **time):
        event = event or self.dice.choice(self.matches())
        body = self.some_result() | {"matchId": event.body["matchId"]}
        self.ask("rating/amend", **body, **time)
        event.body = self.recorded(body)

    def adjust(self):
        key = self.dice.choice(sorted(self.people))
        change = self.dice.choice([{"delta": self.dice.uniform(-99, 99)}, {"rating": 1234.5}])
        self.ask("rating/adjust", player=key, **change)
        self.events.append(Event(self.now, "adjust", {"player": self.people[key], **change}))

    def seed(self):
        key = self.dice.choice(sorted(self.people))
        record = self.dice.choice([{}, {"games": 40}, {"games": 9, "wins": 4, "losses": 3, "deviation": 70}])
        row = {"rating": self.dice.uniform(900, 1900), **record}
        job = succeeded(self.lobby.ask("rating/seed", overwrite=True, players=[{"player": key, **row}]), 202)["job"]
        self.events.append(Event(self.now, "seed", {"player": self.people[key], "job": job, "row": row}))

    def undo_seed(self):
        if seeds := [event for event in self.events if event.kind == "seed"]:
            event = self.dice.choice(seeds)
            event.voided = set() if event.voided else {Cause("id")}
            self.ask("rating/void" if event.voided else "rating/restore", adjustment=event.body["job"])

    def finalize(self):
        season = self.dice.randint(1, self.lobby.playlist().generation.season)
        if self.lobby.ask("rating/season/finalize", season=season).status_code == 202:
            run_waiting_jobs()
            self.finals.setdefault(season, final_results(self.lobby, season))

    def close(self):
        self.lobby.close_season()
        self.events.append(Event(self.now, "close"))

    def define(self):
        self.events.append(Event(self.now, "define", self.some_settings(self.model)))
        self.lobby.define(**self.events[-1].body)

    def rerate(self):
        self.model = self.dice.choice(MODELS)
        self.rules = {"model": self.model, "rankPoints": self.dice.random() < 0.5, **self.some_settings(self.model)}
        request_rerate(self.lobby, **self.rules)
        self.events = [event for event in self.events if event.kind != "define"]

    def merge(self):
        source, target = self.dice.choice(sorted(self.people)), self.dice.choice([*sorted(self.people), "spare"])
        answer = self.lobby.ask("player/merge", **{"from": source, "into": target})
        if answer.status_code == 202 and "duplicate" not in answer.json():
            self.merged[self.people[source]] = self.person(self.people.setdefault(target, target))

    def erase(self):
        key = self.dice.choice(sorted(self.people))
        gone = self.person(self.people[key])
        succeeded(self.lobby.post("player/erase", {"player": key}))
        for each in [each for each, name in self.people.items() if self.person(name) == gone]:
            self.people[each] = f"{each}.{self.now:%Y%j}"

    def people_in(self, event):
        return [self.person(seat["player"]) for side in event.body["sides"] for seat in side]

    def told_afresh(self):
        while imports_in_effect(self.lobby.playlist().pk):
            self.undo_import()
        arrive(self.lobby, self.now, self.travel)
        self.travel(2039, 1, 1, playlists=self.lobby.owner.playlists.none())
        fresh = self.new_lobby(**self.rules)
        for event in sorted(self.events, key=lambda event: event.when):
            # The reference needs only the calendar, and not the reviews and the pruning of a whole tick.
            self.travel(*event.when.timetuple()[:6], playlists=fresh.owner.playlists)
            schedule_close(fresh.playlist(), from_datetime(event.when))
            run_waiting_jobs()
            if event.kind == "match" and not event.voided:
                fresh.play(**self.as_it_should_have_been(event))
            elif event.kind == "adjust":
                fresh.correct("rating/adjust", **event.body | {"player": self.person(event.body["player"])})
            elif event.kind == "seed" and not event.voided:
                fresh.correct(
                    "rating/seed",
                    overwrite=True,
                    players=[{"player": self.person(event.body["player"]), **event.body["row"]}],
                )
            elif event.kind == "close":
                fresh.close_season()
            elif event.kind == "define":
                fresh.define(**event.body)
        arrive(fresh, self.now, self.travel)
        fresh.owner.players.filter(key__in=self.banned()).update(banned=True)
        self.fix_final_seasons(fresh)
        return fresh

    def fix_final_seasons(self, fresh):
        """Final seasons are the one thing that the corrected history does not tell."""
        playlist = fresh.playlist()
        finals = list(self.lobby.playlist().final_seasons.all())
        closes = dict(Season.objects.as_of(playlist.generation).values_list("number", "closed_at"))
        for final in finals:
            final.pk, final.playlist, final.added = None, playlist, playlist.generation_id
            final.save()
        times = [(final.previous_close, final.closed_at) for final in finals]
        if times != [(closes.get(final.number - 1), closes.get(final.number)) for final in finals]:
            fresh.command("recompute")

    def as_it_should_have_been(self, event):
        people = self.people_in(event)
        if len(set(people)) < len(people):
            # A match between two merged keys is recorded and rates nobody.
            return result(*([{"player": key, "participation": 0}] for key in "yz"))
        sides = [[seat | {"player": self.person(seat["player"])} for seat in side] for side in event.body["sides"]]
        return event.body | {"sides": sides}


def arrive(lobby, when, travel):
    """Go to a time, and let the calendar catch up on this lobby's playlist."""
    travel(*when.timetuple()[:6], playlists=lobby.owner.playlists)
    tick()


def final_results(lobby, season):
    """Return a season's results without the keys, which an erasure takes away."""
    answer = lobby.read("rating/season/results", season=season)
    span = lobby.read("rating/seasons")["seasons"][season - 1]
    return answer | {"rows": [row | {"player": None} for row in answer["rows"]], "dates": (span["from"], span["to"])}
