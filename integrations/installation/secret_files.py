import os
import secrets
import tempfile
import time
from contextlib import suppress
from pathlib import Path


def read_secret(path: Path) -> str:
    return path.read_text().strip() if path.exists() else ""


def stored_secret(path: Path, new: str = "") -> str:
    """Read a secret, first storing `new` or a random one if there is none."""
    if not path.exists():
        with suppress(FileExistsError):
            _create(path, new or secrets.token_urlsafe(48))
    return read_secret(path)


def replace_secret(path: Path, secret: str) -> None:
    """Store a new secret. The old file is renamed and kept, because another database may depend on it."""
    if path.exists():
        if stored_secret(path) == secret:
            return
        path.rename(path.with_suffix(f".replaced-{time.time_ns()}"))
    _create(path, secret)


def _create(path: Path, secret: str) -> None:
    # Linking a finished file into place means that processes starting together agree on one secret.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secret)
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)
