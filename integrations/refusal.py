"""These exceptions carry a reason to an API caller, to the admin or to the command line."""


class UserError(Exception):
    """A person can fix this error. Its message is shown as it is, except that the admin shows `for_admin`."""

    def __init__(self, message: str, for_admin: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.for_admin = for_admin or message


class Refusal(UserError):
    """A refusal is a user error with an HTTP status and a code, so that the API can answer with it."""

    def __init__(
        self,
        status: int,
        code: str,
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


def unavailable(message: str, code: str = "unavailable") -> Refusal:
    """Return a 503 for a problem of the server's. DotMatchmaker keeps a result after a 503, but not after most 4xx."""
    return Refusal(503, code, message, retry_after=2)
