"""The exceptions that carry a reason to a caller, an admin or the command line."""


class UserError(Exception):
    """Something that a person can put right. Its message is shown as it is, unless the admin has its own words."""

    def __init__(self, message: str, for_admin: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.for_admin = for_admin or message


class Refusal(UserError):
    """One that can answer a request to the API."""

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
        self.worth_noting = True


def invalid(field: str, problem: str) -> Refusal:
    return Refusal(400, "invalid_field", f"{field} {problem}.")


def unavailable(message: str, code: str = "unavailable") -> Refusal:
    """Trouble of our own. DotMatchmaker keeps a result after a 503, and drops it after most 4xx."""
    return Refusal(503, code, message, retry_after=2)
