import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from integrations.database import in_batches
from integrations.models import Owner
from integrations.player_keys import key_minter
from ratings.ledger.roster import look_up
from ratings.models import NameTerm, Player
from ratings.models.names import TERM_LENGTH, is_same_name, normalized_name, search_form
from ratings.queries.picking import Candidates
from ratings.transfer.imports.erased import ErasedPlayers
from ratings.transfer.options import NEW_PLAYER
from ratings.transfer.problems import Question, quoted
from ratings.transfer.sheets.matches import SheetFindings

MOST_OFFERS = 100
# The search for misspellings compares at most this many names from the sheet, and as many players.
MOST_COMPARED = 3000
LIKENESS = 0.8


@dataclass
class NameQuestion:
    key: str
    name: str
    # A key from `options`, or NEW_PLAYER. Empty if the user must be asked.
    chosen: str
    # Each player's key and description.
    options: list[tuple[str, str]]


@dataclass
class Namesakes:
    # From the key that is made from a name to the key of the player that the name means.
    player_keys: dict[str, str] = field(default_factory=dict)
    new_names: list[str] = field(default_factory=list)
    offers: list[NameQuestion] = field(default_factory=list)

    def resolve(
        self,
        owner: Owner,
        reading: SheetFindings,
        remembered: Mapping[str, str],
        answered: Mapping[str, str],
        erased: ErasedPlayers,
        *,
        suggest: bool,
    ) -> None:
        """Decide who each name is. A name that only one player has is that player. If several have it, ask.

        `answered` holds the user's choices for this file, and `remembered` those for the playlist's earlier files.
        """
        names = reading.names
        chosen = {**remembered, **answered}
        person_of = _people_by_key(owner.pk, [*names, *chosen.values()])
        chosen = {
            key: choice
            for key, choice in chosen.items()
            if key in names and (choice in person_of or choice in names or choice == NEW_PLAYER)
        }
        lookalikes = _lookalikes(owner.pk, names)
        misspellings = _Misspellings(owner.pk, reading) if suggest else None
        for key, name in names.items():
            is_taken = key in person_of
            was_new = remembered.get(key) == NEW_PLAYER
            if is_taken and was_new and chosen.get(key) == NEW_PLAYER:
                # An earlier file has already created this new player.
                continue
            others = [player for player in lookalikes[search_form(name)] if player.pk != person_of.get(key)]
            # A namesake has exactly this name. The other options differ only in ways that a search ignores.
            namesakes = [player.handle for player in others if is_same_name(player.name, name)]
            options = [player.handle for player in others]
            if is_taken:
                if not namesakes and key not in chosen:
                    continue
                # The key was made from this name, so its player has the name or once had it.
                namesakes = [key, *namesakes]
                options = [key, *options]
            choice = chosen.get(key, "")
            if not choice and not namesakes and erased.recognize(key, name):
                continue
            if not choice and len(namesakes) <= 1:
                choice = namesakes[0] if namesakes else NEW_PLAYER
            if misspellings and len(self.offers) < MOST_OFFERS and len(self.new_names) < 5 * MOST_OFFERS:
                options += misspellings.close_to(key)
            if choice == NEW_PLAYER:
                self.new_names.append(name)
                if is_taken:
                    self.player_keys[key] = key_minter(owner.key_scope)(f"namesake of {key}")
            elif choice:
                options.append(choice)
                self.player_keys[key] = choice
            if options and (not choice or len(self.offers) < MOST_OFFERS):
                self.offers.append(
                    NameQuestion(key, name, choice, _described(owner.pk, list(dict.fromkeys(options)), names))
                )
        for key, choice in self.player_keys.items():
            self.player_keys[key] = self.player_keys.get(choice, choice)
        if unsure := next((offer for offer in self.offers if not offer.chosen), None):
            raise Question(f"Several players are called {quoted(unsure.name)}.", "players")


class _Misspellings:
    """Find the names that a new name may be a misspelling of: the owner's, and the sheet's more common ones."""

    def __init__(self, owner_id: int, reading: SheetFindings) -> None:
        self._reading = reading
        players = Player.objects.filter(owner=owner_id, merged_into=None, key__isnull=False).exclude(search_name="")
        self._keys: defaultdict[str, list[str]] = defaultdict(list)
        self._existing = dict(players.order_by("-id").values_list("key", "search_name")[:MOST_COMPARED])
        in_sheet = {key: search_form(reading.names[key]) for key, _ in reading.games.most_common(MOST_COMPARED)}
        for key, search_name in (in_sheet | self._existing).items():
            self._keys[search_name].append(key or "")

    def close_to(self, key: str) -> list[str]:
        games = self._reading.games
        name = search_form(self._reading.names[key])
        same_initial = [other for other in self._keys if other[:1] == name[:1]]
        # "Player 12" is not a misspelling of "Player 13".
        close = [
            other for other in get_close_matches(name, same_initial, 4, LIKENESS) if _digits(other) == _digits(name)
        ]
        close_keys = [other for spelling in close for other in self._keys[spelling]]
        more_usual = [other for other in close_keys if other in self._existing or games[other] > games[key]]
        # People add marks to a name, as in "Ken (sub)" and "Emma*".
        unmarked = search_form(re.sub(r"\(.*\)|[*†]", "", self._reading.names[key]))
        return [*(other for other in self._keys.get(unmarked, ()) if other != key and unmarked), *more_usual][:3]


def _digits(name: str) -> str:
    return "".join(filter(str.isdecimal, name))


def _people_by_key(owner_id: int, keys: list[str]) -> dict[str, int]:
    rosters = (look_up(owner_id, batch) for batch in in_batches(keys))
    return {key: roster.person(key) for roster in rosters for key in roster.ids}


def _lookalikes(owner_id: int, names: Mapping[str, str]) -> defaultdict[str, list[Player]]:
    """Return the players whose names a search cannot tell from these, by their search form."""
    players = defaultdict[str, list[Player]](list)
    for batch in in_batches({search_form(name)[:TERM_LENGTH] for name in names.values()}):
        terms = NameTerm.objects.filter(owner=owner_id, term__in=batch, is_whole=True, player__merged_into=None)
        for term in terms.select_related("player").order_by("player"):
            players[term.player.search_name].append(term.player)
    return players


def _described(owner_id: int, keys: list[str], in_sheet: Mapping[str, str]) -> list[tuple[str, str]]:
    players = list(Player.objects.filter(owner=owner_id, key__in=keys))
    known = {
        player.key: f"{option.name} ({option.detail})"
        for player, option in zip(players, Candidates(owner_id).options(players), strict=True)
    }
    return [(key, known.get(key) or f"{in_sheet[key]} (in this file)") for key in keys]


def spellings(owner: Owner, chosen: Mapping[str, str]) -> dict[str, set[str]]:
    """For the key of each name that the user has explained, return the keys of the names that mean the same player."""
    meant = {key: choice for key, choice in chosen.items() if choice not in (key, NEW_PLAYER)}
    names: dict[str | None, str] = {}
    for batch in in_batches(set(meant.values())):
        names.update(owner.players.filter(key__in=batch).exclude(name="").values_list("key", "name"))
    same = defaultdict[str, set[str]](set)
    for key, choice in meant.items():
        same[choice] |= {key, choice}
        if choice in names:
            same[choice].add(key_minter(owner.key_scope)(normalized_name(names[choice])))
    return {key: same[choice] for key, choice in meant.items()}
