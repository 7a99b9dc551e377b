"""The words that give a player away, and how an erasure takes them out of text.

Only what concerns that player is touched. A key such as "41", or a name such as "confirmed cheating", is no reason to
rewrite the record of anybody else.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from integrations.models import Owner
from ratings.corrections.kinds.players import keys_once_merged
from ratings.engines.base import Result
from ratings.filing.submissions import MAX_LABEL
from ratings.ledger.roster import names_of, player_by_key
from ratings.models import Player
from ratings.models.names import is_unmistakable
from ratings.queries.mentions import mention_of
from ratings.transfer.imports.erased import ERASED

# The rest of an actor is free text: a moderator's name from a request, or whatever an imported file said.
_OUR_PART_OF_AN_ACTOR = re.compile(r"(credential \d+( for )?|admin \S+$|the link “.*”$|the calendar$)?")
MAX_ACTOR = 200


@dataclass(frozen=True)
class Traces:
    # The rows of all of the person's keys, with those that a waiting merge will add.
    players: frozenset[int]
    keys: frozenset[str]
    names: frozenset[str]

    @classmethod
    def of(cls, owner: Owner, key: str, account: str) -> Self:
        named = player_by_key(owner.pk, key)
        players = list(Player.objects.filter(id__in=keys_once_merged(owner.pk, named.pk))) if named else []
        keys = {key, account, *(player.handle for player in players)} - {""}
        return cls(frozenset(player.pk for player in players), frozenset(keys), frozenset(names_of(players)))

    def with_match_ids(self, match_ids: Iterable[str]) -> Self:
        """Add the ids that were made of one of their keys."""
        return replace(self, keys=self.keys.union(match_ids))

    @cached_property
    def unmistakable_keys(self) -> list[str]:
        return list(filter(is_unmistakable, self.keys))

    @cached_property
    def anything(self) -> re.Pattern[str]:
        return mention_of([*self.keys, *self.names])

    @cached_property
    def _unmistakable(self) -> re.Pattern[str]:
        return mention_of(self.unmistakable_keys)

    @cached_property
    def _parts_of_names(self) -> re.Pattern[str]:
        parts = {word for name in self.names for word in name.split() if len(word) > 2 and word.istitle()}
        return re.compile(mention_of(parts).pattern)

    def text(self, text: str) -> str:
        """Scrub a text that concerns the player."""
        return self.anything.sub(ERASED, text)

    def reason(self, text: str) -> str:
        """Scrub the reason for a correction that concerns the player. It may use one word of their name alone."""
        return self._parts_of_names.sub(ERASED, self.text(text))

    def anybodys_text(self, text: str) -> str:
        return self._unmistakable.sub(ERASED, text)

    def error(self, text: str) -> str:
        """Scrub a file's error, which quotes its cell."""
        return mention_of(self.unmistakable_keys, quoted=self.names).sub(ERASED, text)

    def actor(self, actor: str) -> str:
        ours = _OUR_PART_OF_AN_ACTOR.match(actor)
        assert ours
        scrubbed = ours[0] + self.text(actor[ours.end() :])
        return actor if scrubbed == actor else scrubbed[:MAX_ACTOR]

    def tags(self, result: Result | None) -> bool:
        """Change the result's tags, and return whether that made a difference."""
        if not (result and result.tags):
            return False
        scrub = self.anybodys_text if self.players.isdisjoint(result.players()) else self.text

        def label(text: str) -> str:
            scrubbed = scrub(text)
            return scrubbed if len(scrubbed) <= MAX_LABEL else ERASED

        before = result.tags
        result.tags = {label(name): label(value) for name, value in before.items()}
        return result.tags != before
