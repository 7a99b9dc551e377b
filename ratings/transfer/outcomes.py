from ratings.corrections.outcomes import Outcome


class FileOutcome(Outcome):
    """The preview of a draft that has a file says how it was read, so that the user can change that."""

    is_draft: bool = False
    # The option that would answer the `problem`, if that is a question.
    topic: str | None = None
    # Each column's label, meaning and first cells.
    columns: list[tuple[str, str, list[str]]] = []
    sheets: list[str] = []
    sheet: str = ""
