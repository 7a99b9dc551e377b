from integrations.api import refusal_log


def test_the_log_of_refusals_is_bounded(lobby, monkeypatch):
    monkeypatch.setattr(refusal_log, "KEPT_PER_CREDENTIAL", 3)
    for number in range(6):
        lobby.get("rating/seasons", playlist=f"p{number}")
    assert [each.reason[:16] for each in lobby.credential.refusals.all()] == [f'No playlist "p{n}"' for n in (5, 4, 3)]
