import pytest

from integrations.installation import prepare_database
from integrations.refusal import UserError


def test_another_secret_than_the_databases_is_refused(db, settings):
    prepare_database()
    settings.PLAYER_KEY_SECRET = "another"
    with pytest.raises(UserError, match="would rename every player"):
        prepare_database()
