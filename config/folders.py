import os
from pathlib import Path

import platformdirs

# Where docs/ladderkeep.service keeps its data.
SERVICE_FOLDER = Path("/var/lib/ladderkeep")


def default_data_folder(service_folder: Path = SERVICE_FOLDER) -> Path:
    """Return the user's own data folder, unless they might mean that of a service on this machine."""
    folder = platformdirs.user_data_path("ladderkeep")
    if service_folder.exists() and not folder.is_relative_to(service_folder):
        raise SystemExit(
            f"LADDERKEEP_DATA_DIR: this is not set, and there is an installation in {service_folder}. To work on that "
            "one, run the command with its user and its settings, as the deployment guide shows. To use another, set "
            "this variable."
        )
    return folder


def ensure_readable_home(fallback: Path) -> None:
    """Replace a home folder that cannot be read. libpq looks for certificates there, and would silently skip TLS."""
    if not os.access(os.path.expanduser("~"), os.X_OK):  # noqa: PTH111  Path.home raises for a user who has none.
        os.environ["HOME"] = str(fallback)
