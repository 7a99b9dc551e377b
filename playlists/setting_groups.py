"""The order in which forms show a playlist's settings. Those that few operators need are folded away."""

from typing import NamedTuple

from playlists.rules import Rules


class Group(NamedTuple):
    title: str
    settings: list[str]
    is_folded: bool = True


def groups_of(rules: Rules) -> list[Group]:
    groups = [
        Group("Ranks and divisions", ["placementGames", "divisions", "demotionMargin"], is_folded=False),
        Group(
            "Rank points", ["rankPoints", "pointsPerWin", "pointsLevel", "showSkill"], is_folded=not rules.rank_points
        ),
        Group("Seasons", ["seasonLength", "seasonReset", "seasonCarry", "timeZone"], is_folded=False),
        Group("More about seasons", ["seasonPlacementGames", "seasonBand", "regularGames"]),
        Group("Who is rated and ranked", ["ranked", "minParticipation", "inactiveAfterDays"]),
        Group("Leavers", ["leaverTakesLoss", "leaverPenalty", "leaverRelief"]),
        Group("Tuning and newcomers", ["autoTune", "ignoredStats", "startsFrom", "keptSettings"]),
    ]
    names = [name for name in rules.settings() if name != "model"]
    listed = {name for group in groups for name in group.settings}
    groups.append(Group(f"The {rules.title} model's own numbers", [name for name in names if name not in listed]))
    groups = [group._replace(settings=[name for name in group.settings if name in names]) for group in groups]
    return [group for group in groups if group.settings]
