import re
from pathlib import Path

import pytest

from config.cli import CommandLine
from integrations.version import our_version

OUR_COMMANDS = sorted(path.stem for path in Path(__file__).parents[2].glob("*/management/commands/[a-z]*.py"))


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"], ["-h"]])
def test_help_describes_our_commands_and_no_others(arguments, capsys):
    CommandLine(["ladderkeep", *arguments]).execute()
    summaries = dict(re.findall(r"^  (\w+) +(.+)$", capsys.readouterr().out, re.MULTILINE))
    assert list(summaries) == OUR_COMMANDS
    assert "backup" in summaries
    assert all(summary[0].isupper() for summary in summaries.values())


@pytest.mark.parametrize("command", ["changepassword", "check", "migrate", "shell"])
def test_djangos_commands_are_still_there(command, capsys):
    CommandLine(["ladderkeep", "help", command]).execute()
    assert f"ladderkeep {command}" in capsys.readouterr().out


@pytest.mark.parametrize("argument", ["--version", "version"])
def test_the_version_is_ours_and_not_djangos(argument, capsys):
    CommandLine(["ladderkeep", argument]).execute()
    assert capsys.readouterr().out == f"Ladderkeep {our_version()}\n"
