"""Whether a name in a sheet is somebody whom the owner already has."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from integrations.database import in_batches
from integrations.models import Owner
from integrations.player_keys import key_minter
from ratings.imports.formats.sheets.reading import Reading
from ratings.imports.options import NEW_PLAYER
from ratings.imports.problems import BadFile, Question, quoted
from ratings.ledger.roster import look_up, player_by_key
from ratings.models import NameTerm, Player
from ratings.models.names import TERM_LENGTH, as_account, is_same_name, search_form
from ratings.queries.picking import Candidates

MOST_OFFERS = 100
# Beyond so many names, a misspelling is not looked for.
MOST_COMPARED = 3000
LIKENESS = 0.8


@dataclass
class Offer:
    key: str
    name: str
    # A key among the options, NEW_PLAYER, or empty where it has to be asked.
    chosen: str
    # Each a key and whom it stands for.
    options: list[tuple[str, str]]


class _Lookalike(NamedTuple):
    pk: int
    key: str
    name: str


@dataclass
class Namesakes:
    # From a name's own key to that of the player that it means.
    meant: dict[str, str] = field(default_factory=dict)
    new_names: list[str] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)

    def settle(
        self,
        owner: Owner,
        reading: Reading,
        remembered: Mapping[str, str],
        answered: Mapping[str, str],
        *,
        suggest: bool,
    ) -> None:
        """Decide who each name is. A name that only one player has is that player, and one that several have is asked.

        `answered` says otherwise for this file, and `remembered` is what was said for the playlist's earlier ones.
        """
        names, chosen = reading.names, {**remembered, **answered}
        person_of = _people_by_key(owner.pk, [*names, *chosen.values()])
        chosen = {
            key: meant
            for key, meant in chosen.items()
            if key in names and (meant in person_of or meant in names or meant == NEW_PLAYER)
        }
        lookalikes, pool = _lookalikes(owner.pk, names), _Pool(owner.pk, reading) if suggest else None
        for key, name in names.items():
            is_taken = key in person_of
            if is_taken and chosen.get(key) == remembered.get(key) == NEW_PLAYER:
                # An earlier file has made this new player.
                continue
            others = [player for player in lookalikes[search_form(name)] if player.pk != person_of.get(key)]
            namesakes = [player.key for player in others if is_same_name(player.name, name)]
            options = [player.key for player in others]
            if is_taken:
                if not namesakes and key not in chosen:
                    continue
                # The key was made from this name, so its player has the name or once had it.
                namesakes, options = [key, *namesakes], [key, *options]
            meant = chosen.get(key) or ("" if len(namesakes) > 1 else next(iter(namesakes), NEW_PLAYER))
            if pool and len(self.offers) < MOST_OFFERS and len(self.new_names) < 5 * MOST_OFFERS:
                options += pool.close_to(key)
            if meant == NEW_PLAYER:
                self.new_names.append(name)
                if is_taken:
                    self.meant[key] = key_minter(owner.key_scope)(f"namesake of {key}")
            elif meant:
                options.append(meant)
                self.meant[key] = meant
            if options and (not meant or len(self.offers) < MOST_OFFERS):
                self.offers.append(Offer(key, name, meant, _described(owner.pk, list(dict.fromkeys(options)), names)))
        for key, meant in self.meant.items():
            self.meant[key] = self.meant.get(meant, meant)
        if unsure := next((each for each in self.offers if not each.chosen), None):
            raise Question(f"Several players are called {quoted(unsure.name)}.", "players")


def choices_by_name(owner: Owner, pairs: list[str]) -> dict[str, str]:
    """From "NAME=WHO", where that is a key, one player's name, another name in the file, or "new"."""
    chosen = {}
    for name, equals, who in (map(str.strip, pair.rpartition("=")) for pair in pairs):
        if not (name and equals and who):
            raise BadFile("--player takes NAME=KEY, NAME=OTHER NAME or NAME=new.")
        key_of, called = key_minter(owner.key_scope), Candidates(owner.pk).called(who)
        if who != NEW_PLAYER and not player_by_key(owner.pk, who):
            if called[1:]:
                raise BadFile(f"Several players are called {quoted(who)}, so give the key of one.")
            who = called[0].handle if called else key_of(as_account(who))
        chosen[key_of(as_account(name))] = who
    return chosen


class _Pool:
    """The names that a new one may be a misspelling of: the owner's, and those that the sheet uses more often."""

    def __init__(self, owner_id: int, reading: Reading) -> None:
        self._reading = reading
        players = Player.objects.filter(owner=owner_id, merged_into=None, key__isnull=False).exclude(search_name="")
        self._keys: defaultdict[str, list[str]] = defaultdict(list)
        self._existing = dict(players.order_by("-id").values_list("key", "search_name")[:MOST_COMPARED])
        in_sheet = {key: search_form(reading.names[key]) for key, _ in reading.games.most_common(MOST_COMPARED)}
        for key, folded in (in_sheet | self._existing).items():
            self._keys[folded].append(key or "")

    def close_to(self, key: str) -> list[str]:
        games, name = self._reading.games, search_form(self._reading.names[key])
        close = get_close_matches(name, [each for each in self._keys if each[:1] == name[:1]], 4, LIKENESS)
        # "Player 12" is no misspelling of "Player 13".
        close = [each for each in close if _digits(each) == _digits(name)]
        more_usual = [
            other
            for each in close
            for other in self._keys[each]
            if other in self._existing or games[other] > games[key]
        ]
        # "Ken (sub)" and "Emma*".
        bare = search_form(re.sub(r"\(.*\)|[*†]", "", self._reading.names[key]))
        return [*(other for other in self._keys.get(bare, ()) if other != key and bare), *more_usual][:3]


def _digits(name: str) -> str:
    return "".join(filter(str.isdecimal, name))


def _people_by_key(owner_id: int, keys: list[str]) -> dict[str, int]:
    rosters = (look_up(owner_id, some) for some in in_batches(keys))
    return {key: roster.person(key) for roster in rosters for key in roster.ids}


def _lookalikes(owner_id: int, names: Mapping[str, str]) -> defaultdict[str, list[_Lookalike]]:
    """Return the players whose names a search cannot tell from these, by their search form."""
    found = defaultdict[str, list[_Lookalike]](list)
    for some in in_batches({search_form(name)[:TERM_LENGTH] for name in names.values()}):
        terms = NameTerm.objects.filter(owner=owner_id, term__in=some, is_whole=True, player__merged_into=None)
        rows = terms.order_by("player").values_list("player__search_name", "player", "player__key", "player__name")
        for search_name, pk, key, name in rows:
            found[search_name].append(_Lookalike(pk, key or "", name))
    return found


def _described(owner_id: int, keys: list[str], in_sheet: Mapping[str, str]) -> list[tuple[str, str]]:
    players = list(Player.objects.filter(owner=owner_id, key__in=keys))
    known = {
        player.key: f"{option.name} ({option.detail})"
        for player, option in zip(players, Candidates(owner_id).options(players), strict=True)
    }
    return [(key, known.get(key) or f"{in_sheet[key]} (in this file)") for key in keys]
