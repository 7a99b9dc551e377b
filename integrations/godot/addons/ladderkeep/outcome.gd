class_name LadderkeepOutcome
extends RefCounted
## What a match did to its players.

var playlist: String
var match_id: String
## A row for each player, in the order of the sides. The rows hold no key, so you can send them to game clients.
var players: Array[Dictionary] = []

var _by_key := {}


func _init(sent: Dictionary, filed: Dictionary) -> void:
	playlist = sent["playlist"]
	match_id = sent["matchId"]
	var sides: Array = sent["sides"]
	var standings: Dictionary = filed["standings"]
	var changes: Dictionary = filed["changes"]
	for side in sides.size():
		for seat: Dictionary in sides[side]:
			var key: String = seat["player"]
			var standing: Dictionary = standings.get(key, {})
			var score: float = standing.get("score", 0.0)
			var score_before: float = standing.get("scoreBefore", 0.0)
			var games_to_place: int = standing.get("gamesToPlace", 0)
			var row := {
				"publicId": standing.get("publicId"),
				"name": seat.get("name", ""),
				"side": side,
				"rated": changes.has(key),
				"points": floori(score),
				# A player's first rank points are not a gain.
				"change": floori(score) - floori(score_before) if score_before else 0,
				"division": standing.get("division"),
				"divisionBefore": standing.get("divisionBefore"),
				"gamesToPlace": games_to_place,
			}
			players.append(row)
			_by_key[key] = row


## Returns one player's row.
func player(key: String) -> Dictionary:
	return _by_key.get(key, {})
