"""Settings that break a safeguard on purpose, to show that the fault run notices."""

import json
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
        claim = sql.CLAIM_MATCHES

        def careless(playlist: int, matches: str, not_before: int) -> Any:
            # A duplicate is stored again, under another id.
            renamed = [[f"{match_id}.{os.urandom(4).hex()}", *rest] for match_id, *rest in json.loads(matches)]
            claimed = claim(playlist, matches, not_before) or claim(playlist, json.dumps(renamed), not_before)
            return [(match_id.partition(".")[0], *rest) for match_id, *rest in claimed]

        sql.CLAIM_MATCHES = careless  # type: ignore[assignment]


request_started.connect(_break)
