extends Control
## Plays a few simulated 2v2 matches, and shows the latest result beside the board.
## In a real game, this part runs on the server, and only the rows go to the players.

const PLAYLIST := "godot-example"
const FIRST_MATCHES := 12
# Each simulated player's true skill.
const SKILLS := {"Ann": 2.0, "Bo": 1.0, "Cy": 0.5, "Di": 0.0, "Ed": -0.5, "Flo": -1.5}

@onready var _ladder: Ladderkeep = $Ladderkeep
@onready var _result: Label = %Result
@onready var _board: Label = %Board
@onready var _button: Button = %Play


func _ready() -> void:
	_ladder.trouble.connect(func(message: String) -> void: _result.text = message)
	_ladder.declare(PLAYLIST, {"preset": "team", "name": "Godot example (simulated)", "teamSize": 2, "placementGames": 2})
	var checked := await _ladder.check()
	if checked.ok:
		for number in FIRST_MATCHES:
			await _play()
	if DisplayServer.get_name() == "headless":
		print(_result.text if checked.ok else checked.error, "\n\n", _board.text)
		get_tree().quit(0 if checked.ok else 1)


func _play() -> void:
	var lobby := SKILLS.keys()
	lobby.shuffle()
	var teams := await _ladder.fair_teams(PLAYLIST, PackedStringArray(lobby.slice(0, 4).map(_key_of)))
	if not teams.ok:
		_result.text = teams.error
		return
	_button.disabled = true
	var sides: Array = teams.data["sides"]
	_ladder.report(_simulate(sides))
	var outcome: LadderkeepOutcome = await _ladder.rated
	_result.text = "The latest match\n\n" + "\n".join(outcome.players.map(_result_line))
	var board := await _ladder.leaderboard(PLAYLIST, {"limit": 10})
	var rows: Array = board.data.get("rows", [])
	_board.text = "The board\n\n" + "\n".join(rows.map(_board_line))
	_button.disabled = false


func _simulate(sides: Array) -> LadderkeepResult:
	var result := LadderkeepResult.new(PLAYLIST)
	var kills: Array[int] = [0, 0]
	for side in 2:
		for key: String in sides[side]:
			var player := key.trim_prefix("example-").capitalize()
			var skill: float = SKILLS[player]
			var own := maxi(0, roundi(randfn(10 + 2 * skill, 3)))
			kills[side] += own
			result.describe(key, {"name": player, "stats": {"kills": own}})
	for side in 2:
		var keys: PackedStringArray = sides[side]
		result.add_side(keys, 1 if kills[side] >= kills[1 - side] else 2, kills[side])
	return result


static func _key_of(player: String) -> String:
	return "example-" + player.to_lower()


static func _result_line(row: Dictionary) -> String:
	if row["gamesToPlace"]:
		return "%s: %d more to play for a rank" % [row["name"], row["gamesToPlace"]]
	var line := "%s: %d (%+d), %s" % [row["name"], row["points"], row["change"], row["division"]]
	if row["divisionBefore"] and row["divisionBefore"] != row["division"]:
		line += ", was %s" % row["divisionBefore"]
	return line


static func _board_line(row: Dictionary) -> String:
	if row["rank"] == null:
		return "–  %s, in placement" % row["name"]
	return "%d. %s, %d points, %s" % [row["rank"], row["name"], row["score"], row["division"]]
