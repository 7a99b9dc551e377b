class_name Ladderkeep
extends Node
## A game server's link to Ladderkeep. Add one to the scene tree, and never put its token in a build that players get.

## A reported match has been rated. After a crash, this can come twice for one match.
signal rated(outcome: LadderkeepOutcome)
## Ladderkeep will never take this result as it is. Its file is in the outbox's folder "refused".
signal refused(match_id: String, reason: String)
## Something needs a person's attention. The same message does not come twice in a row.
signal trouble(message: String)

const Connection := preload("connection.gd")
const Outbox := preload("outbox.gd")
const RatingReader := preload("rating_reader.gd")
const Sender := preload("sender.gd")

# These parts of a leaderboard's row are for players. The key and the rating are not among them.
const PUBLIC_FIELDS: Array[String] = [
	"rank", "publicId", "name", "score", "division", "gamesToPlace", "games", "wins", "losses", "draws", "season", "atPeak"
]

## The server's address, such as https://ladder.example.com. The variable LADDERKEEP_URL comes first.
@export var url := ""
## A token with the scopes RATING_READ and RATING_WRITE. The variable LADDERKEEP_TOKEN comes first.
@export var token := ""
## Results wait in this folder, so it must outlive the process. The variable LADDERKEEP_OUTBOX comes first.
@export_global_dir var outbox_folder := "user://ladderkeep_outbox"
## A player is waiting for a read, so it gives up after this many seconds.
@export_range(0.1, 60.0) var read_seconds := 3.0

var _connection := Connection.new()
var _outbox := Outbox.new()
var _sender := Sender.new()
var _reader := RatingReader.new(_connection)
var _is_started := false
var _outbox_problem := ""
var _latest_trouble := ""


func _init() -> void:
	# A paused game must still send its results.
	process_mode = Node.PROCESS_MODE_ALWAYS
	_sender.connection = _connection
	_sender.outbox = _outbox
	_sender.rated.connect(_on_rated)
	_sender.trouble.connect(_tell)
	_outbox.set_aside.connect(_on_set_aside, CONNECT_DEFERRED)
	add_child(_connection)
	add_child(_sender)


func _enter_tree() -> void:
	_start()


## Makes sure that a playlist exists. [param first_settings] apply only when it is created, so that the admin's later
## choices stay. [param fixed_settings] are set again at every start.
func declare(id: String, first_settings := {"preset": "team"}, fixed_settings := {}) -> void:
	_sender.declare(id, first_settings, fixed_settings)


## Waits until the settings and the token have been checked, and the playlists declared, or until that fails.
func check() -> LadderkeepAnswer:
	_start()
	if _outbox_problem:
		return LadderkeepAnswer.failure("not_configured", _outbox_problem)
	_sender.is_ready = false
	_sender.try_now()
	return await _sender.checked


## Saves a result, and returns at once. It is then sent until Ladderkeep has it. The answer fails if it is not valid.
func report(result: LadderkeepResult) -> LadderkeepAnswer:
	_start()
	var problem := result.problem()
	if problem:
		push_error("Ladderkeep: the match %s was not reported. %s" % [result.match_id, problem])
		return LadderkeepAnswer.failure("invalid_result", problem)
	if not _outbox.add(result.to_body()):
		_tell("A result could not be saved in %s. It will be sent, unless the process ends first." % outbox_folder)
	return LadderkeepAnswer.success()


## Returns how many results Ladderkeep has not confirmed.
func waiting() -> int:
	return _outbox.letters.filter(func(letter: Outbox.Letter) -> bool: return not letter.is_stored).size()


## For a matchmaker. The data has "ratings" by key, and the lists "banned" and "badKeys".
func ratings(playlist: String, keys: PackedStringArray) -> LadderkeepAnswer:
	return await _reader.read(playlist, keys, read_seconds)


## For game clients. The data has "season", "total", "rows" and "self".
## [param options] are those of rating/leaderboard, such as {"limit": 10, "player": key}.
func leaderboard(playlist: String, options := {}) -> LadderkeepAnswer:
	var query := {"playlist": playlist}
	query.merge(options)
	var answer := await _connection.read("rating/leaderboard", query, read_seconds)
	if answer.ok:
		var rows: Array = answer.data.get("rows", [])
		answer.data["rows"] = rows.map(_for_players)
		answer.data["self"] = _for_players(answer.data.get("self"))
	return answer


## For game clients. The data has "publicId", and a row for each of the player's "playlists".
func profile(key: String) -> LadderkeepAnswer:
	var answer := await _connection.read("player/profile", {"player": key}, read_seconds)
	var playlists: Dictionary = answer.data.get("playlists", {})
	for id: String in playlists:
		playlists[id] = _for_players(playlists[id])
	return answer


## For game clients. The data has each side's chance in "win", and each player's stakes in "sides", in your order.
## [param options] may have "map", "roles" and "parties".
func stakes(playlist: String, sides: Array, options := {}) -> LadderkeepAnswer:
	var answer := await _ask("rating/predict", {"playlist": playlist, "sides": sides}, options)
	if answer.ok:
		var by_key: Dictionary = answer.data.get("scoreStakes", {})
		var in_order := []
		for side: Array in sides:
			in_order.append(side.map(func(key: String) -> Variant: return by_key.get(key)))
		answer.data = {"win": answer.data.get("win"), "sides": in_order}
	return answer


## For the server, since it holds keys. The data has "sides", "win", "quality" and "banned".
## [param options] may have "teams", "parties", "apart", "map" and "roles".
func fair_teams(playlist: String, keys: PackedStringArray, options := {}) -> LadderkeepAnswer:
	var answer := await _ask("rating/balance", {"playlist": playlist, "players": keys}, options)
	for fairest: Dictionary in answer.data.get("options", []):
		answer.data.merge(fairest)
	return answer


## For the server, since it holds keys. The data has "matches", "waiting" and "banned".
## A ticket has an "id" and "players", and may have "waited" and "regions". [param options] are those of rating/matchmake.
func matchmake(playlist: String, tickets: Array, options := {}) -> LadderkeepAnswer:
	return await _ask("rating/matchmake", {"playlist": playlist, "tickets": tickets}, options)


func _ask(route: String, body: Dictionary, options: Dictionary) -> LadderkeepAnswer:
	body.merge(options)
	return await _connection.post(route, Connection.as_json(body), read_seconds)


func _start() -> void:
	if _is_started:
		return
	_is_started = true
	_connection.url = _setting("LADDERKEEP_URL", url).rstrip("/").trim_suffix(Connection.API.rstrip("/"))
	_connection.token = _setting("LADDERKEEP_TOKEN", token)
	if RegEx.create_from_string("\\Ahttps?://[^\\s/]+").search(_connection.url) == null:
		_connection.problem = "Set LADDERKEEP_URL, or the node's url, to an address such as https://ladder.example.com."
	elif RegEx.create_from_string("\\Atmci_[0-9a-f]+\\z").search(_connection.token) == null:
		_connection.problem = "Set LADDERKEEP_TOKEN, or the node's token, to a whole token. It begins with tmci_."
	outbox_folder = _setting("LADDERKEEP_OUTBOX", outbox_folder)
	_outbox_problem = _outbox.open(outbox_folder)
	if _outbox_problem:
		_tell.call_deferred(_outbox_problem)


func _on_rated(outcome: LadderkeepOutcome) -> void:
	_latest_trouble = ""
	rated.emit(outcome)


func _on_set_aside(match_id: String, reason: String) -> void:
	push_error("Ladderkeep: the match %s was set aside in %s. %s" % [match_id, outbox_folder, reason])
	refused.emit(match_id, reason)


func _tell(message: String) -> void:
	if message != _latest_trouble:
		_latest_trouble = message
		push_warning("Ladderkeep: " + message)
		trouble.emit(message)


static func _setting(variable: String, from_the_inspector: String) -> String:
	var value := OS.get_environment(variable).strip_edges()
	return value if value else from_the_inspector.strip_edges()


static func _for_players(row: Variant) -> Variant:
	if row == null:
		return null
	var shown := {}
	for field in PUBLIC_FIELDS:
		shown[field] = row[field]
	return shown
