"""The rules that a file declares in its first lines, and whether its matches suit them."""

from integrations.times import microseconds
from playlists.defining import check_model_rates_teams
from playlists.models import Generation, Playlist
from playlists.rules import Rules, read_rules
from ratings.engines import engine_for
from ratings.filing.submissions import check_suits
from ratings.ledger.entries import entries_on_record
from ratings.ledger.rule_book import RuleBook
from ratings.transfer.problems import BadFile
from ratings.transfer.records import Line, MatchLine, RulesLine


class Heading:
    def __init__(self, playlist: Playlist, generation: Generation) -> None:
        self._playlist = playlist
        self.rule_book = RuleBook.of(generation)
        # Only an empty playlist adopts a file's rules. Any other playlist must already have them.
        self.is_adopted = not entries_on_record(generation).exists()
        self.versions: dict[int, tuple[Rules, int]] = {}
        self.has_ended = False

    def read(self, line: RulesLine) -> None:
        if self.has_ended:
            raise BadFile("Lines of kind rules must come before all others.")
        rules = read_rules(line.settings, within="settings")
        for version, (other, _) in self.versions.items():
            if version >= line.version or other.model != rules.model:
                raise BadFile("Rule versions must rise, and be of one model.")
            if other.rank_points != rules.rank_points:
                raise BadFile("Either all of the rule versions must have rankPoints, or none.")
        self.versions[line.version] = (rules, microseconds(line.since))
        if self.is_adopted:
            check_model_rates_teams(rules, self._playlist.teams)
        elif all(rule_set.rules != rules for rule_set in self.rule_book.rule_sets):
            raise BadFile(
                "The playlist has a history of its own and has never had these rules. "
                "Import into an empty playlist, or delete the file's rules lines to use the playlist's."
            )

    def check_version_of(self, line: Line) -> None:
        if self.versions and getattr(line, "rules_version", None) not in (None, *self.versions):
            raise BadFile("rulesVersion is not one that the file declares.")

    def check_can_rate(self, match: MatchLine) -> None:
        # An exported match was accepted once. It need not suit today's model, under which it may be unrated.
        if self.versions and match.rules_version:
            return
        adopted = [rules for rules, _ in self.versions.values() if self.is_adopted]
        engine = engine_for(adopted[-1] if adopted else self.rule_book.latest)
        for lineup in match.lineups():
            if len(lineup.sides) > engine.rules.max_sides:
                raise BadFile(
                    f"This match has {len(lineup.sides)} sides, and {engine.rules.model} rates two sides. "
                    "Re-rate the playlist with glicko2_team first, which rates any number."
                )
            check_suits(engine, lineup.result(dict.fromkeys(lineup.player_keys(), 0)))
