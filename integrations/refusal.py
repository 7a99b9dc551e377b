from typing import Literal

# The schema lists these as the values of an error's `code`.
ApiCode = Literal[
    "bad_json", "invalid_field", "unknown_field", "unauthorized", "missing_scope", "wrong_credential",
    "no_playlist", "no_match", "no_player", "no_season", "no_job", "no_flag", "no_scope", "no_route", "wrong_method",
    "clock_skew", "slow_request", "incomplete_request", "nonce_reused", "match_conflict", "season_not_open",
    "season_closed", "season_not_closed", "already_done", "voided_otherwise",
    "played_together", "already_merged", "player_erased",
    "job_not_done", "cursor_gone", "changes_gone", "too_large", "rate_limited",
    "unavailable", "unknown_host", "import_pending", "suspended",
]  # fmt: skip
# Only forms and the log of refused requests meet these.
OtherCode = Literal["discarded", "form_used", "name_taken", "outdated", "playlist_refused", "possible_repeat"]


class UserError(Exception):
    """An error that a person can fix. Its message is shown as it is, except that the admin shows `for_admin`."""

    def __init__(self, message: str, for_admin: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.for_admin = for_admin or message


class Refusal(UserError):
    """A user error with an HTTP status and a code, so that the API can answer with it."""

    def __init__(
        self,
        status: int,
        code: ApiCode | OtherCode,
        message: str,
        *,
        for_admin: str = "",
        retry_after: int | None = None,
        server_time: int | None = None,
    ) -> None:
        super().__init__(message, for_admin)
        self.status = status
        self.code = code
        self.retry_after = retry_after
        self.server_time = server_time
        self.should_log = True


def invalid(field: str, problem: str) -> Refusal:
    return Refusal(400, "invalid_field", f"{field} {problem}.")


def unavailable(message: str, code: ApiCode = "unavailable") -> Refusal:
    """A 503 for a problem of the server's. DotMatchmaker keeps a result after a 503, but not after most 4xx."""
    return Refusal(503, code, message, retry_after=2)
