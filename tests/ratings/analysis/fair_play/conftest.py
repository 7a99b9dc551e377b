import pytest

from tests.support.fair_play import evening, honest


@pytest.fixture
def farmed(lobby):
    """Ann has won twelve matches against Bo, who has played nobody else."""
    ann, bo = [{"player": "ann-key", "name": "Ann"}], [{"player": "bo-key", "name": "Bo"}]
    lobby.farmed = evening(*[(ann, bo)] * 12)
    lobby.import_file(honest(120) + lobby.farmed)
    lobby.command("review")
    return lobby
