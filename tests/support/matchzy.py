"""A simulated MatchZy server, with the quirks of the real one."""

STEAM_IDS = {name: str(76561198000000000 + number) for number, name in enumerate("abcdefghijkl")}


def team(names, score, played, luck):
    players = [
        {
            "steamid": STEAM_IDS.get(name, "0"),
            "name": name.upper(),
            # rounds_played is the map's, whoever joined late.
            "stats": {"kills": played[name] + luck, "deaths": 1, "damage": 80 * played[name], "rounds_played": 99},
        }
        for name in names
    ]
    return {"id": "", "name": "team_x", "score": score, "series_score": 0, "players": players}


def with_stats(events, name, counters):
    """Give one player other counters. `counters` takes a round's number, and returns their kills, deaths and damage."""
    for event in events[1:-1]:
        for player in event["team1"]["players"] + event["team2"]["players"]:
            if player["name"] == name:
                player["stats"] = dict(zip(("kills", "deaths", "damage"), counters(event["round_number"]), strict=True))
    return events


def forfeited(events, by):
    """End the map as MatchZy Enhanced does when team 1 or team 2 gives up."""
    scores = (0, 16) if by == 1 else (16, 0)
    return [*events[:-1], events[-1] | {f"team{side + 1}": team("", scores[side], {}, 0) for side in (0, 1)}]


def play_map(winners, rosters=lambda number: ("ab", "cd"), matchid=7, luck=0):
    """Every event of a map. `winners` has a 1 or a 2 for each round. A player who has no SteamID is a bot."""
    common, scores, played = {"matchid": matchid, "map_number": 0}, [0, 0], {}
    events = [{"event": "going_live", **common}]
    for number, winner in enumerate(winners, 1):
        scores[int(winner) - 1] += 1
        played |= {name: played.get(name, 0) + 1 for name in "".join(rosters(number))}
        teams = {f"team{side + 1}": team(rosters(number)[side], scores[side], played, luck) for side in (0, 1)}
        events.append(
            {"event": "round_end", "round_number": number, "winner": {"team": f"team{winner}"}, **common, **teams}
        )
    teams = {f"team{side + 1}": team("", scores[side], {}, 0) for side in (0, 1)}
    winner = {"side": "2", "team": "team1" if scores[0] > scores[1] else "team2"}
    return [*events, {"event": "map_result", "winner": winner, **common, **teams}]
