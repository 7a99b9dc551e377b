"""The real settings, kept away from any data folder, database or `.env` of the person who runs the tests."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="ladderkeep-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

POSTGRESQL_URL = os.environ.get("TEST_POSTGRESQL_URL", "")
os.environ.update(
    DATABASE_URL=POSTGRESQL_URL,
    LADDERKEEP_DATA_DIR=_folder,
    LADDERKEEP_ALLOWED_HOSTS="",
    LADDERKEEP_DEBUG="false",
    LADDERKEEP_LOG_LEVEL="info",
    LADDERKEEP_METRICS_TOKEN="",
    LADDERKEEP_PLAYER_KEY_SECRET="the tests' player key secret",
    LADDERKEEP_PUBLIC_URL="",
    LADDERKEEP_TRUSTED_PROXIES="",
)

from config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
