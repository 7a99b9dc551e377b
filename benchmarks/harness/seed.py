"""Write a large ledger straight into an instance's database. Its ratings then come from a real replay."""

import random
import sys
import time
from collections.abc import Iterator

import django

from benchmarks.harness.load import player_key


def main(slug: str, players: int, matches: int) -> None:
    django.setup()
    from integrations import database
    from integrations.owners import find_owner
    from playlists.defining import define_playlist
    from ratings.engines.base import Result, Seat
    from ratings.ledger.name_index import index_names
    from ratings.models import Player
    from ratings.models.players import new_public_id

    owner = find_owner(org="harness", app="game")
    playlist, _ = define_playlist(owner_id=owner.pk, fields={"id": slug, "placementGames": 5}, actor="a benchmark")
    with database.write():
        known = Player.objects.count()
        newcomers = ((owner.pk, player_key(n), f"Player {n}", new_public_id(), False) for n in range(known, players))
        database.load_rows("ratings_player", ["owner_id", "key", "name", "public_id", "hidden"], newcomers)
    ids = list(Player.objects.order_by("id").values_list("id", flat=True)[:players])
    with database.write():
        index_names(ids[known:])

    def entries() -> Iterator[tuple[object, ...]]:
        dice = random.Random(1)
        start = time.time_ns() // 1000 - matches * 10**6
        for number in range(matches):
            # Everybody plays once before anybody plays again, so that all are rated.
            at = number * 10 % players
            if not at:
                dice.shuffle(ids)
            seats = [Seat(player) for player in ids[at : at + 10]]
            body = database.as_json(Result([seats[:5], seats[5:]], [1, 2]))
            yield playlist.pk, start + number * 10**6, "M", f"seed-{number}", body, playlist.rule_set_id, 0

    with database.write():
        columns = ["playlist_id", "at", "kind", "match_id", "body", "rule_set_id", "added"]
        database.load_rows("ratings_entry", columns, entries())


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
