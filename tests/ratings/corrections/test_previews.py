"""For every kind of correction, the preview says exactly what applying it then does."""

import os
from datetime import timedelta
from io import BytesIO

import msgspec
import pytest

from playlists.rules import read_rules
from ratings.corrections import kinds
from ratings.corrections.requesting import request_correction, request_preview
from ratings.filing.submissions import Lineup
from ratings.models import Correction, Entry, Job, Player, Rating
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.history import imports_in_effect
from ratings.transfer.imports.kinds import UndoImport
from ratings.transfer.imports.uploads import draft_import, draft_with_file
from ratings.transfer.options import ImportOptions
from ratings.transfer.seeds.kinds import Seeding
from tests.support.jobs import request_for_player, run_waiting_jobs
from tests.support.lobby import MODELS
from tests.support.story import Story, arrive

SEEDS = int(os.environ.get("ANY_MIX_SEEDS", 2))
# Nobody is asked before these happen, so they have no preview.
NEVER_PREVIEWED = {"late", "calendar", "erase", "finalize"}


class Drafts:
    """Each method is named after a kind, and drafts a correction of that kind that moves somebody's rating."""

    def __init__(self, story):
        self.story, self.lobby, self.playlist = story, story.lobby, story.lobby.playlist()
        self.entry = Entry.objects.get(playlist=self.playlist, match_id="of-one")
        self.player = self.lobby.owner.players.get(key="one")

    def void(self):
        return kinds.Void(kinds.OneMatch()).draft(self.playlist, entry=self.entry)

    def restore(self):
        self.lobby.correct("rating/void", player="one")
        return kinds.Restore(kinds.PlayersMatches()).draft(self.playlist, player=self.player)

    def amend(self):
        lineup = msgspec.convert(self.story.some_result(), Lineup)
        return kinds.Amend.from_lineup(self.playlist, self.entry, lineup, self.story.some_time_back().timestamp())

    def adjust(self):
        return kinds.Adjust(delta=self.story.dice.uniform(1, 99)).draft(self.playlist, player=self.player)

    def seed(self):
        rows = "".join(f"{key},{self.story.dice.uniform(900, 1900)},30\n" for key in ("one", "two"))
        file = HistoryFile.read(BytesIO(f"player_key,rating,games\n{rows}".encode()), ImportOptions())
        return draft_with_file(Seeding(overwrite=True, scale="as_is"), self.playlist, file)

    def ban(self):
        return kinds.Ban().draft(self.lobby.owner, player=self.player)

    def unban(self):
        request_for_player(self.lobby, kinds.Ban(), "one")
        run_waiting_jobs()
        return kinds.LiftBan().draft(self.lobby.owner, player=self.player)

    def merge(self):
        return kinds.Merge.into_key(self.player, "two")

    def close(self):
        return kinds.CloseSeason(self.playlist.generation.season).draft(self.playlist)

    def rerate(self):
        model = self.story.dice.choice([model for model in MODELS if model != self.story.model])
        return kinds.Rerate(read_rules({"model": model, **self.story.some_settings(model)})).draft(self.playlist)

    def recompute(self):
        Rating.objects.filter(player=self.player).update(rating=1)
        return kinds.Recompute().draft(self.playlist)

    def an_import(self):
        return drafted_import(self.playlist, b"\n".join(map(msgspec.json.encode, self.story.some_file())))

    def undo(self):
        request_correction(self.an_import(), actor="a test")
        run_waiting_jobs()
        return UndoImport(imports_in_effect(self.playlist.pk)[-1].pk).draft(self.playlist)


def drafted_import(playlist, content):
    return draft_import(playlist, HistoryFile.read(BytesIO(content), ImportOptions(file_name="a file", replace=False)))


def ratings_of(lobby):
    return {row.player_id: (row.rating, row.score) for row in Rating.objects.as_of(lobby.playlist().generation)}


def assert_the_preview_comes_true(lobby, draft):
    before = ratings_of(lobby)
    request_preview(draft, actor="a test", reason="")
    run_waiting_jobs()
    preview = Job.objects.get(pk=draft.preview_id).result
    assert ratings_of(lobby) == before

    request_correction(Correction.objects.get(pk=draft.pk), actor="a test")
    run_waiting_jobs()
    after = ratings_of(lobby)

    # A preview has a stand-in id for a player who had no row yet.
    newcomers = preview.get("newcomers", {})
    ids = {int(stand_in): Player.objects.get(owner=lobby.owner, key=key).pk for stand_in, key in newcomers.items()}
    [summary] = preview["playlists"]
    promised = {ids.get(row["player"], row["player"]): (row["before"], row["after"]) for row in summary["movers"]}
    shown = summary["is_by_score"]
    before, after = ({player: numbers[shown] for player, numbers in each.items()} for each in (before, after))
    moves = {player: (before.get(player), after.get(player)) for player in before | after}
    assert promised == {player: (old, new) for player, (old, new) in moves.items() if old != new}
    assert promised


@pytest.mark.parametrize("kind", sorted(set(Correction.Kind.values) - NEVER_PREVIEWED))
@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_preview_equals_the_result(new_lobby, travel, kind, seed):
    model = MODELS[(seed + len(kind)) % len(MODELS)]
    story = Story(f"{kind} {seed}", model, new_lobby, travel)
    for _ in range(14):
        story.step()
    arrive(story.lobby, story.now + timedelta(seconds=1), travel)
    # Whatever the story did, these two players have matches that count, and a new season resets their ratings.
    story.lobby.define(seasonReset="squish", regularGames=1, placementGames=0)
    story.lobby.play("one", "three", matchId="of-one")
    story.lobby.play("three", "two")
    arrive(story.lobby, story.now + timedelta(seconds=2), travel)
    draft = getattr(Drafts(story), "an_import" if kind == "import" else kind)()
    assert draft.kind == kind
    assert_the_preview_comes_true(story.lobby, draft)


def test_the_preview_of_an_import_rates_each_match_under_its_own_rules(new_lobby):
    source = new_lobby(model="elo_performance", kFactor=200)
    source.play("a", "b")
    source.define(kFactor=20)
    source.play("a", "b")
    target = new_lobby(model="elo_performance")
    assert_the_preview_comes_true(target, drafted_import(target.playlist(), source.command("export_matches").encode()))
    assert target.rating("a") == source.rating("a")
