"""The next generations of an owner's playlists, while corrections are written into them."""

from integrations import database
from playlists.defining import add_rule_set
from playlists.lookup import playlists
from playlists.models import Generation, Playlist, RuleSet
from playlists.rules import Rules
from ratings.corrections.merging import add_alias
from ratings.jobs.leases import Lease
from ratings.ledger.reading import Ledger
from ratings.ledger.roster import aliases_of


class Stage:
    """Nothing written here is seen until it is published."""

    def __init__(self, lease: Lease, owner_id: int) -> None:
        self.lease = lease
        self.owner_id = owner_id
        self.aliases = aliases_of(owner_id)
        self.merged: set[int] = set()
        self.generations: dict[int, Generation] = {}

    def generation(self, playlist: Playlist) -> Generation:
        if playlist.pk not in self.generations:
            with database.write():
                self.lease.check()
                base = playlists().get(pk=playlist.pk).generation.base_rule_set_id
                self.generations[playlist.pk] = Generation.objects.create(playlist=playlist, base_rule_set_id=base)
        return self.generations[playlist.pk]

    def ledger(self, playlist: Playlist) -> Ledger:
        return Ledger(self.generation(playlist), self.aliases)

    def replace_rules(self, playlist: Playlist, versions: list[tuple[Rules, int]], actor: str) -> list[RuleSet]:
        """Supersede all the rules that a playlist has had by these, each with the time that it starts."""
        generation = self.generation(playlist)
        with database.owner_transaction(self.owner_id, exclusive=True):
            self.lease.check()
            rule_sets = [
                add_rule_set(playlist.pk, rules, since=since, actor=actor, added=generation.pk)
                for rules, since in versions
            ]
            generation.base_rule_set = rule_sets[0]
        return rule_sets

    def merge(self, source: int, target: int) -> None:
        self.merged.update(add_alias(self.owner_id, self.aliases, source, target))
