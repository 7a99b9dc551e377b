"""Makes `0.2.0-imports.zip`, a backup in which release 0.2.0 has imported three versions of a sheet and undone one."""

import tempfile
from pathlib import Path

from benchmarks.comparison import tree_of
from benchmarks.harness.instance import Client, Instance

OWNER = ("--org", "rig", "--app", "game")
FIRST = ["2024-03-01,Ann,Bo,3-1", "2024-03-01,Bo,Cy,3-0", "2024-03-01,Cy,Ann,3-2", "2024-03-08,Di,Bo,3-1"]
SECOND = [FIRST[0], "2024-03-01,Cy,Bo,3-1", FIRST[2], "2024-03-15,Ann,Di,3-0"]
UNDONE = [*SECOND, "2024-03-22,Bo,Di,3-0"]


def import_sheet(instance, playlist, rows, *options):
    (instance.folder / "results.csv").write_text("\n".join(["date,winner,loser,score", *rows]))
    instance.run("import_matches", "results.csv", *OWNER, "--playlist", playlist, *options)


def main():
    target = Path(__file__).parent / "0.2.0-imports.zip"
    with tree_of("ca3bfe1") as code, tempfile.TemporaryDirectory() as folder:
        instance = Instance(Path(folder), PYTHONPATH=str(code))
        token = instance.token(owner=OWNER)
        with instance.serving(workers=1) as server, Client(server.port, token) as client:
            client.ok("rating/define", {"playlists": [{"id": "club", "model": "elo_performance"}]})
        import_sheet(instance, "club", FIRST)
        for rows in (SECOND, UNDONE):
            import_sheet(instance, "club", rows, "--replace")
        instance.run("undo_import", *OWNER, "--playlist", "club")
        instance.run("backup", target)
        target.chmod(0o644)


if __name__ == "__main__":
    main()
