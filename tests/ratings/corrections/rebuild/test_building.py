from integrations import database
from ratings.corrections.rebuild import building
from ratings.ledger import sql
from tests.support.lobby import result


def test_small_chunks_give_the_same(lobby, monkeypatch):
    monkeypatch.setattr(database, "CHUNK_ROWS", 3)
    monkeypatch.setattr(building, "GATHERED_ROWS", 7)
    lobby.import_file([result(f"p{n % 5}", "rival", matchId=str(n), playedAt=0) for n in range(20)])
    assert lobby.differences() == []


def test_more_matches_at_one_instant_than_a_chunk_holds_all_count(lobby):
    count = sql.CHUNK_ENTRIES + 5
    lobby.import_file([result("a", "b", matchId=str(n), playedAt=0) for n in range(20)])
    lobby.import_file([result("x", "y", matchId=f"same-instant-{n}", playedAt=0) for n in range(count)], "--add")
    assert lobby.ratings("x")["x"]["games"] == count
