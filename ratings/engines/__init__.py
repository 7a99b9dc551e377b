"""An engine is a rating model's arithmetic. A new model needs a file here, its settings, and a line in `_ENGINES`."""

from typing import Any

from playlists.rules import Rules
from playlists.rules.adaptive_team import AdaptiveTeamRules
from playlists.rules.elo_performance import EloPerformanceRules
from playlists.rules.glicko2_team import Glicko2TeamRules
from playlists.rules.margin_league import MarginLeagueRules
from ratings.engines.adaptive_team import AdaptiveTeam
from ratings.engines.base import Engine
from ratings.engines.elo_performance import EloPerformance
from ratings.engines.glicko2_team import Glicko2Team
from ratings.engines.margin_league import MarginLeague

AnyEngine = Engine[Any, Any]

_ENGINES: dict[type[Rules], type[AnyEngine]] = {
    Glicko2TeamRules: Glicko2Team,
    EloPerformanceRules: EloPerformance,
    MarginLeagueRules: MarginLeague,
    AdaptiveTeamRules: AdaptiveTeam,
}


def engine_for(rules: Rules) -> AnyEngine:
    return _ENGINES[type(rules)](rules)
