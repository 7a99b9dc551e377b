"""These settings break a safeguard on purpose, to show that the fault run notices."""

import os
from typing import Any

from django.core.signals import request_started

from benchmarks.harness.shifted_settings import *  # noqa: F403


def _break(**signal: Any) -> None:
    from integrations import database
    from ratings.ledger import sql

    request_started.disconnect(_break)
    if os.environ["SABOTAGE"] == "lock":
        database.lock_players = lambda player_ids: None
        sql.OPEN_FILING.sql = sql.OPEN_FILING.sql.replace("pg_advisory_xact_lock", "abs")
    else:
        claim = sql.CLAIM_MATCH

        def careless(playlist: int, match_id: str, *rest: Any) -> Any:
            return claim(playlist, match_id, *rest) or claim(playlist, f"{match_id}.{os.urandom(4).hex()}", *rest)

        sql.CLAIM_MATCH = careless  # type: ignore[assignment]


request_started.connect(_break)
