class_name LadderkeepGameSpice
extends RefCounted
## Joins Ladderkeep to GameSpice Matchmaking, or to DotMatchmaker, its earlier name.
## It names none of their classes, so it loads with either, or with neither.

var _ladder: Ladderkeep
var _matchmaker: Object
# By ticket: the number of the latest attempt that is waiting for its ratings.
var _joining := {}
var _attempts := 0
var _banned := {}


## Declares the matchmaker's playlists. Only their shape is set again at every start.
func _init(ladder: Ladderkeep, matchmaker: Object) -> void:
	_ladder = ladder
	_matchmaker = matchmaker
	for playlist: Object in matchmaker.get("playlists"):
		var teams: int = playlist.get("teams")
		var team_size: int = playlist.get("team_size")
		var first_settings := {
			"preset": _preset_for(teams, team_size),
			"name": playlist.get("display_name"),
			"game": playlist.get("game"),
			"ranked": playlist.get("ranked"),
			"placementGames": playlist.get("placement_games"),
		}
		ladder.declare(str(playlist.get("id")), first_settings, {"teams": teams, "teamSize": team_size})


## Use it in place of the matchmaker's enqueue. It fails with the code bad_key, banned, cancelled or not_queued.
## If Ladderkeep cannot be reached, the players queue on their last known ratings.
func join_queue(
	ticket: String, playlist: StringName, keys: PackedStringArray, latencies: Array, party := ""
) -> LadderkeepAnswer:
	_attempts += 1
	var attempt := _attempts
	_joining[ticket] = attempt
	var read := await _ladder.ratings(playlist, keys)
	if _joining.get(ticket) != attempt:
		return LadderkeepAnswer.failure("cancelled", "The ticket was cancelled before it was queued.")
	_joining.erase(ticket)
	if read.data["badKeys"]:
		return LadderkeepAnswer.failure("bad_key", "A player's key is not one that Ladderkeep accepts.")
	if read.ok:
		_remember(playlist, keys, read.data)
	else:
		push_warning("Ladderkeep: a ticket is queued on the last known ratings. " + read.error)
	for key in keys:
		if _banned.has(key):
			return LadderkeepAnswer.failure("banned", "A player on this ticket is banned.")
	var queued: Object = _matchmaker.call("enqueue", ticket, playlist, keys, latencies, party)
	if queued.get("ok"):
		return LadderkeepAnswer.success()
	var error: Object = queued.get("error")
	return LadderkeepAnswer.failure("not_queued", str(error.get("message")))


## Use it in place of the matchmaker's cancel, which does not know a ticket whose ratings are still being read.
func cancel(ticket: String) -> bool:
	return _joining.erase(ticket) or _matchmaker.call("cancel", ticket)


## Returns the result of one game of a match, with its parties and region. Add what else you know, and report it.
## Count [param game] up through a series and its rematches.
func result_of(found: Object, placements: Array[int], scores: Array[float] = [], game := 1) -> LadderkeepResult:
	# The time keeps the id apart from those of another run of the lobby.
	var formed_at: float = found.get("formed_at")
	var id := "%s-%d-%d" % [found.get("id"), int(1000 * formed_at), game]
	var result := LadderkeepResult.new(str(found.get("playlist")), id)
	var roster: Array = found.call("roster")
	if placements.size() != roster.size():
		push_error("Ladderkeep: give one placement for each side of the match.")
		return result
	for side in roster.size():
		var keys: PackedStringArray = roster[side]
		result.add_side(keys, placements[side], scores[side] if side < scores.size() else NAN)
	for ticket: Object in found.call("tickets"):
		var members: PackedStringArray = ticket.call("member_ids")
		if members.size() > 1:
			for key in members:
				result.describe(key, {"party": ticket.get("id")})
	if found.get("region"):
		result.tags["region"] = found.get("region")
	return result


func _remember(playlist: StringName, keys: PackedStringArray, read: Dictionary) -> void:
	var store: Object = _matchmaker.get("store")
	var ratings: Dictionary = read["ratings"]
	for key in keys:
		_banned.erase(key)
		if ratings.has(key):
			var rating: Object = store.call("fetch", key, playlist)
			for field: String in ratings[key]:
				rating.set(field, ratings[key][field])
			store.call("put", key, playlist, rating)
	for key: String in read["banned"]:
		_banned[key] = true


static func _preset_for(teams: int, team_size: int) -> String:
	if teams > 2:
		return "royale"
	return "duel" if team_size == 1 else "team"
