"""The folder that holds the embedded database and the generated secrets."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def default_data_dir(code_dir: Path) -> Path:
    in_a_checkout = (code_dir / "manage.py").exists()
    return code_dir / "data" if in_a_checkout else platformdirs.user_data_path("ladderkeep")


def stored_secret(path: Path) -> str:
    """Read a secret, generating it first if need be."""
    if not path.exists():
        # Linking a finished file into place means that processes starting together agree on one secret.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
