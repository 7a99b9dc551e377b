from collections import defaultdict

import msgspec
from msgspec import Struct

from ratings.connectors.matchzy.counters import Appearance, is_a_coach, is_impossible, total_stats
from ratings.connectors.matchzy.reports import MAX_ROUNDS, MAX_SIDE, Round, Scores, leads_to
from ratings.filing.submissions import Participant, Submission
from ratings.models import GameMap

# A restored backup, an event out of order, or events lost before the result usually span at most this many rounds.
FEW_ROUNDS = 3


class Progress(Struct):
    rounds: dict[int, Round] = {}
    # To tell a repeat of an event from a new one. Includes rounds that were played again.
    digests: list[str] = []
    result: Scores | None = None
    # The result may really be another map's, so it is believed only if play does not go on.
    is_result_doubtful: bool = False
    # Unix seconds. Set only if the result came long after the map's last round.
    played_at: float | None = None
    # The map has gone live again since its latest round.
    may_have_restarted: bool = False
    # Its rounds came so far out of order that some of them could be another map's.
    is_jumbled: bool = False

    @classmethod
    def of(cls, row: GameMap) -> "Progress":
        return msgspec.json.decode(row.progress, type=cls)

    @property
    def latest(self) -> Round | None:
        return self.rounds[max(self.rounds)] if self.rounds else None

    @property
    def is_complete(self) -> bool:
        return self.result is not None and self.has_reached(self.result)

    @property
    def may_be_a_forfeit(self) -> bool:
        """Tell whether a side has a score of 0, which is what the server reports when a side gives up."""
        return self.result is not None and min(self.result) == 0

    def has_reached(self, scores: Scores) -> bool:
        return any(played.scores == scores for played in self.rounds.values())

    def is_nearly_over_at(self, scores: Scores) -> bool:
        latest = self.latest
        return latest is not None and leads_to(latest.scores, scores) and sum(scores) - latest.number <= FEW_ROUNDS

    def continues_with(self, new_round: Round) -> bool:
        is_next = self.latest is not None and leads_to(self.latest.scores, new_round.scores)
        if self.result and not (leads_to(new_round.scores, self.result) or self.may_be_a_forfeit or is_next):
            return False
        if not self.rounds:
            return True
        nearest = self.rounds[min(self.rounds, key=lambda number: abs(number - new_round.number))].players
        if 2 * len(nearest.keys() & new_round.players.keys()) < min(len(nearest), len(new_round.players)):
            return False
        if new_round.number not in self.rounds:
            return True
        # A recent round that comes again was restored, unless the map has begun anew.
        is_recent = new_round.number > max(1, max(self.rounds) - FEW_ROUNDS)
        return is_recent and not self.may_have_restarted and not self.result

    def add(self, new_round: Round) -> None:
        if len([number for number in self.rounds if number > new_round.number]) > FEW_ROUNDS:
            self.is_jumbled = True
        if new_round.number in self.rounds:
            self.rounds = {number: played for number, played in self.rounds.items() if number < new_round.number}
        if new_round.number > max(self.rounds, default=0):
            self.may_have_restarted = False
            if self._is_disproved_by(new_round):
                self.result = None
                self.is_result_doubtful = False
                self.played_at = None
        self.rounds[new_round.number] = new_round
        self.note_digest(new_round)

    def note_digest(self, new_round: Round) -> None:
        self.digests = [*self.digests, new_round.digest][-2 * MAX_ROUNDS :]

    def drop_stray_rounds(self) -> None:
        """Keep the last round, and those that can have led to it. Others were played again, or are another map's."""
        rounds = [played for _, played in sorted(self.rounds.items(), reverse=True)]
        last = next((played for played in rounds if played.scores == self.result), self.latest)
        kept: list[Round] = []
        next_appearance: dict[str, Appearance] = {}
        for played in rounds:
            appearances = {key: Appearance(played.number, player) for key, player in played.players.items()}
            shared = appearances.keys() & next_appearance.keys()
            fits = bool(kept) and leads_to(played.scores, kept[-1].scores)
            contradicts = any(is_impossible(appearances[key], next_appearance[key]) for key in shared)
            if played is last or (fits and not contradicts):
                kept.append(played)
                next_appearance |= appearances
        if len(kept) < len(rounds):
            self.is_jumbled = True
        self.rounds = {played.number: played for played in reversed(kept)}

    def is_surely_not(self, other: "Progress") -> bool:
        """Tell whether these must be two maps, and not two parts of one map whose events came far apart."""
        ours, theirs = self.latest, other.latest
        assert ours
        assert theirs
        if self.is_complete and other.is_complete:
            # A map has only one last round, and a repeat of it is never stored.
            return True
        could_be_one = leads_to(ours.scores, theirs.scores) or leads_to(theirs.scores, ours.scores)
        if self.result != other.result and not could_be_one:
            return True
        if self.is_jumbled or other.is_jumbled:
            return False
        # Otherwise each needs its own version of many rounds, up to the end. A restore repeats only a few.
        shorter = min(ours.number, theirs.number)
        played_twice = self.rounds.keys() & other.rounds.keys()
        return 3 * len(played_twice) >= shorter and max(played_twice) > shorter - FEW_ROUNDS

    def as_submission(self, playlist: str, match_id: str) -> Submission:
        """Build the submission, or raise ValueError with the reason if the map cannot be filed."""
        assert self.result
        if not self.rounds:
            raise ValueError("Its result came, but none of its rounds, which have the players.")
        sides = self._participants()
        if not all(sides):
            raise ValueError("A side had no people, only bots.")
        if max(map(len, sides)) > 2 * MAX_SIDE:
            raise ValueError(f"A side had over {2 * MAX_SIDE} players.")
        first, second = self.result
        return Submission(
            playlist=playlist,
            match_id=match_id,
            sides=sides,
            placements=[2 if first < second else 1, 2 if second < first else 1],
            scores=[first, second],
            played_at=self.played_at,
        )

    def _is_disproved_by(self, new_round: Round) -> bool:
        """Tell whether play has gone on past the result, which then was an earlier map's."""
        if self.result is None or new_round.scores == self.result:
            return False
        if self.may_be_a_forfeit:
            # A forfeit fits no round, and can overtake the last of them.
            return self.is_result_doubtful
        return not leads_to(new_round.scores, self.result)

    def _participants(self) -> list[list[Participant]]:
        numbers = sorted(self.rounds)
        appearances = defaultdict(list)
        side_of = {}
        for number in numbers:
            for side, players in enumerate(self.rounds[number].sides):
                for player in players:
                    appearances[player.key].append(Appearance(number, player))
                    side_of[player.key] = side

        sides: list[list[Participant]] = [[], []]
        for key, listed in appearances.items():
            if is_a_coach(listed):
                continue
            last_number, last_seen = listed[-1]
            # Their damage is also from the rounds that never reached us.
            rounds_played = len(listed) / (numbers.index(last_number) + 1) * last_number
            participant = Participant(
                player=key,
                participation=len(listed) / len(numbers),
                leaver=self.is_complete and last_number != numbers[-1],
                name=last_seen.name or None,
                stats=total_stats(listed, rounds_played),
            )
            sides[side_of[key]].append(participant)
        return sides
