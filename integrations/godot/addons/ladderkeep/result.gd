class_name LadderkeepResult
extends RefCounted
## One finished match. Add its sides, and pass it to [method Ladderkeep.report].

const MAX_PLAYERS := 128
const MAX_SIDES := 64
const MAX_SIDE := 64
const MAX_TEXT := 64

static var _id_form := RegEx.create_from_string("\\A[A-Za-z0-9._:-]+\\z")
# Account ids, and the keys that stand in for erased players.
static var _reserved_keys := RegEx.create_from_string("\\A(backbone:|erased:[0-9a-f]{16}\\z)")

var playlist: String
## Never use one id for two matches.
var match_id: String
var map := ""
## Your own labels, such as the region.
var tags := {}

var _sides: Array[Dictionary] = []
var _details := {}


## Without an id, the match gets a random one.
func _init(playlist_id: String, id := "") -> void:
	playlist = playlist_id
	match_id = id if id else Crypto.new().generate_random_bytes(16).hex_encode()


## The lowest [param place] wins, and equal places are a draw. Give a [param score] for every side, or for none.
func add_side(keys: PackedStringArray, place: int, score := NAN, role := "") -> LadderkeepResult:
	_sides.append({"keys": keys, "place": place, "score": score, "role": role})
	return self


## Says more of one player: any of name, stats, party, character, participation and leaver.
func describe(key: String, details: Dictionary) -> LadderkeepResult:
	var known: Dictionary = _details.get(key, {})
	known.merge(details, true)
	_details[key] = known
	return self


static func is_a_key(key: String) -> bool:
	return key.length() <= 64 and _id_form.search(key) != null and _reserved_keys.search(key) == null


## Returns why Ladderkeep would refuse this result, or an empty string.
func problem() -> String:
	if match_id.length() > 128 or _id_form.search(match_id) == null:
		return "A match's id has up to 128 letters, digits and the signs . _ : -"
	if _sides.size() < 2 or _sides.size() > MAX_SIDES:
		return "A match has 2 to %d sides." % MAX_SIDES
	var seen := {}
	for side in _sides:
		var keys: PackedStringArray = side["keys"]
		if keys.is_empty() or keys.size() > MAX_SIDE:
			return "A side has 1 to %d players." % MAX_SIDE
		if _has_score(side) != _has_score(_sides[0]):
			return "Give a score for every side, or for none."
		for key in keys:
			if not is_a_key(key):
				return "A player's key has up to 64 letters, digits and the signs . _ : - and is not an account id."
			if seen.has(key):
				return "The player %s is in the match twice." % key
			seen[key] = true
	if seen.size() > MAX_PLAYERS:
		return "A match has at most %d players." % MAX_PLAYERS
	return "" if seen.has_all(_details.keys()) else "A player was described who is on no side."


## Returns the fields of rating/submit.
func to_body() -> Dictionary:
	var sides := []
	var placements := []
	var scores := []
	var roles := []
	for side in _sides:
		var seats := []
		for key: String in side["keys"]:
			seats.append(_seat(key))
		sides.append(seats)
		placements.append(side["place"])
		scores.append(side["score"])
		roles.append(_text(side["role"]))
	var labels := {}
	for tag: Variant in tags:
		labels[_text(tag)] = _text(tags[tag])
	var body := {"playlist": playlist, "matchId": match_id, "sides": sides, "placements": placements}
	body.merge({"map": _text(map), "roles": roles, "tags": labels})
	if _has_score(_sides[0]):
		body["scores"] = scores
	return body


func _seat(key: String) -> Dictionary:
	var details: Dictionary = _details.get(key, {})
	var seat := {"player": key}
	for field: String in ["name", "character"]:
		if details.has(field):
			seat[field] = _text(details[field])
	if details.get("party") != null and str(details["party"]):
		# The label may be long, or an account id. Only who shares it matters.
		seat["party"] = str(details["party"]).md5_text().left(12)
	if _is_a_number(details.get("participation")):
		seat["participation"] = clamp(details["participation"], 0.0, 1.0)
	if details.get("leaver"):
		seat["leaver"] = true
	if details.has("stats"):
		var given: Dictionary = details["stats"]
		var stats := {}
		for stat: Variant in given:
			# A ratio with no deaths is infinite, and JSON cannot hold that.
			if _is_a_number(given[stat]):
				stats[_text(stat)] = given[stat]
		seat["stats"] = stats
	return seat


static func _has_score(side: Dictionary) -> bool:
	return _is_a_number(side["score"])


static func _is_a_number(value: Variant) -> bool:
	if value is float:
		var number: float = value
		return is_finite(number)
	return value is int


# One player's odd name must not lose the match for everybody.
static func _text(value: Variant) -> String:
	return str(value).strip_escapes().strip_edges().left(MAX_TEXT)
