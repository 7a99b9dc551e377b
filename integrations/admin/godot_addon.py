from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.http import FileResponse, HttpRequest

from integrations.models import Role

GODOT_PROJECT = Path(__file__).parents[1] / "godot"


def godot_addon(request: HttpRequest) -> FileResponse:
    """The zip is unpacked in a Godot project's folder. It holds no address and no token."""
    contents = BytesIO()
    with ZipFile(contents, "w", ZIP_DEFLATED) as archive:
        for script in sorted(GODOT_PROJECT.glob("addons/ladderkeep/*.gd")):
            archive.writestr(script.relative_to(GODOT_PROJECT).as_posix(), script.read_bytes())
    contents.seek(0)
    return FileResponse(contents, as_attachment=True, filename="ladderkeep-godot.zip")


godot_addon.role = Role.VIEWER  # type: ignore[attr-defined]
