import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import django


@contextmanager
def django_without_a_database() -> Iterator[None]:
    """Load Django, so that the replay and the tuning can be imported. They then run on a ledger in memory."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {"DJANGO_SETTINGS_MODULE": "config.settings", "LADDERKEEP_DATA_DIR": folder, "DATABASE_URL": ""}
        with patch.dict(os.environ, settings):
            django.setup()
            yield
