from contextlib import suppress

from ratings.transfer.options import ImportOptions
from ratings.transfer.problems import BadFile, Question, quoted
from ratings.transfer.seeds.scales import WITH_MU
from ratings.transfer.sheets.grid import Grid, Opener, find_grid
from ratings.transfer.sheets.headers import plain, words_of

MEANINGS = {
    "player_key": "The player's key",
    "name": "The player's name",
    "rating": "The rating",
    "deviation": "The rating's deviation",
    "volatility": "Glicko-2's volatility",
    "mu": "μ, of TrueSkill or OpenSkill",
    "sigma": "σ, which goes with μ",
    "games": "The number of games",
    "wins": "Wins",
    "losses": "Losses",
    "draws": "Draws",
    "last_played": "When they last played",
    "playlist_start": "The start of the playlist that exported it",
    "ignore": "Ignore it",
}
_HEADERS = {
    "player_key": "playerkey",
    "name": "name player playername displayname nickname username gamertag",
    "rating": "rating elo mmr glicko",
    "deviation": "deviation rd ratingdeviation phi φ",
    "volatility": "volatility vol",
    "mu": "mu μ",
    "sigma": "sigma σ",
    "games": "games matches played p pld",
    "wins": "wins won w",
    "losses": "losses lost l",
    "draws": "draws drawn d",
    "last_played": "lastplayed lastmatch lastgame lastactive lastseen",
    "playlist_start": "playliststart",
}
_MEANING_OF = {header: meaning for meaning, headers in _HEADERS.items() for header in headers.split()}
# Beside a word that says what a column holds, these add nothing.
_FILLERS = {"trueskill", "openskill", "current", "total", "num", "number", "of", "count", "score", "at", "on", "date"}
_LATER = {"new", "final", "latest", "after", "end", "updated"}
_MAY_BE_KEYS = {"key", "id", "playerid", "userid", "accountid", "uuid"}


def meaning_of(header: str) -> str | None:
    if meaning := _MEANING_OF.get(plain(header)):
        return meaning
    words = [word for word in words_of(header) if word not in _FILLERS]
    if meaning := _MEANING_OF.get("".join(words)):
        return meaning
    # Such as "Elo rating" and "Games played", or "Games won".
    meanings = {_MEANING_OF.get(word) for word in words}
    if len(meanings) > 1 and meanings & {"wins", "losses", "draws"}:
        meanings.discard("games")
    return meanings.pop() if len(meanings) == 1 else None


def find_table(sheets: dict[str, Opener] | None, options: ImportOptions) -> Grid:
    wanted = options.sheet
    if sheets is None:
        raise BadFile("Ratings are read from a table: CSV, .xlsx or .ods. Use Import for a history in JSON Lines.")
    named = [*_MEANING_OF, *(header for _, header in options.columns)]
    if len(sheets) == 1 and not wanted:
        return find_grid(next(iter(sheets.values())), named, has_header=True)
    if wanted in sheets:
        return find_grid(sheets[wanted], named, has_header=True)
    tables = []
    for open_text in sheets.values():
        with suppress(BadFile):
            grid = find_grid(open_text, named, has_header=True)
            if {"rating", "mu"} & set(map(meaning_of, grid.headers)):
                tables.append(grid)
    if wanted or len(tables) != 1:
        raise Question(f"The file has the sheets {', '.join(map(quoted, sheets))}.", "sheet")
    return tables[0]


def scale_shown_by(grid: Grid) -> str | None:
    headers = set(map(plain, grid.headers))
    # Only Glicko-2 has a φ. It calls its rating μ, and its volatility σ.
    if headers & {"phi", "φ"}:
        return "glicko2"
    return next((system for system in WITH_MU if f"{system}mu" in headers), None)


def propose_columns(grid: Grid, options: ImportOptions, scale: str | None) -> list[str]:
    """Return a meaning for each column, or an empty one if it is not read."""
    chosen = {grid.column(header): meaning for meaning, header in options.columns}
    proposed = [None if options.is_whole else meaning_of(header) for header in grid.headers]
    meanings = [
        chosen.get(index) or ("" if each in chosen.values() else each or "") for index, each in enumerate(proposed)
    ]
    if scale == "glicko2":
        renamed = {"sigma": "volatility" if "deviation" in meanings else "deviation"}
        renamed["mu"] = "" if "rating" in meanings else "rating"
    elif scale in WITH_MU:
        # A table may have both kinds of number, and the scale says which is meant.
        renamed = {"rating": "", "deviation": ""} if "mu" in meanings else {"rating": "mu", "deviation": "sigma"}
    elif scale:
        renamed = {"mu": "", "sigma": ""} if "rating" in meanings else {"mu": "rating", "sigma": "deviation"}
    else:
        renamed = {} if "mu" in meanings else {"sigma": ""}
    return [renamed.get(meaning, meaning) for meaning in meanings]


def check_columns(grid: Grid, meanings: list[str], scale: str | None) -> dict[str, int]:
    """Return the index of the column for each meaning, or ask what is unclear."""
    columns: dict[str, int] = {}
    for index, meaning in enumerate(meanings):
        if meaning not in ("", "ignore") and columns.setdefault(meaning, index) != index:
            both = f"{quoted(grid.labels[columns[meaning]])} and {quoted(grid.labels[index])}"
            raise Question(f"Both {both} could hold the {meaning}.", "columns")
    if not columns.keys() & {"player_key", "name"}:
        raise Question("No column is known to hold the players, as player_key or name would.", "columns")
    for header, meaning in zip(grid.headers, meanings, strict=True):
        if "player_key" not in columns and not meaning and plain(header) in _MAY_BE_KEYS:
            doubt = "If it holds the keys that your game sends, it is player_key. If not, ignore it"
            raise Question(f"Column {quoted(header)} is not read. {doubt}.", "columns")
        words = set(words_of(header))
        if not meaning and "rating" in columns and words & _LATER and "rating" in map(_MEANING_OF.get, words):
            both = f"{quoted(grid.labels[columns['rating']])} and {quoted(header)}"
            raise Question(f"Both {both} could hold the rating. Ignore the one that does not.", "columns")
    if not scale and "mu" in columns:
        beside = " Its rating may be μ less a few σ, so μ and σ are the ones to read." if "rating" in columns else ""
        raise Question(f"The table has a μ, and nothing says which system it is from.{beside}", "system")
    number = "mu" if scale in WITH_MU else "rating"
    if number not in columns:
        raise Question(f"No column is known to hold the {number}.", "columns")
    return columns
