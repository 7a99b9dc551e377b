extends RefCounted
## Read ratings, with one request for all the keys that were asked for in a frame.

const Connection := preload("connection.gd")
const MAX_KEYS := 100


class Batch:
	signal finished

	var keys := {}
	var answer: LadderkeepAnswer


var _connection: Connection
# By playlist: the batch that has not been sent yet.
var _open := {}


func _init(connection: Connection) -> void:
	_connection = connection


func read(playlist: String, keys: PackedStringArray, seconds: float) -> LadderkeepAnswer:
	var batches: Array[Batch] = []
	var bad_keys := PackedStringArray()
	for key in keys:
		# One bad key would fail the request for everybody in it.
		if not LadderkeepResult.is_a_key(key):
			bad_keys.append(key)
			continue
		var batch := _batch_with_room(playlist, seconds)
		batch.keys[key] = true
		if batch not in batches:
			batches.append(batch)

	var answer := LadderkeepAnswer.success()
	var ratings := {}
	var banned := PackedStringArray()
	for batch in batches:
		if batch.answer == null:
			await batch.finished
		if not batch.answer.ok:
			answer = LadderkeepAnswer.failure(batch.answer.code, batch.answer.error, batch.answer.status)
			continue
		var found: Dictionary = batch.answer.data["ratings"]
		var all_banned: Array = batch.answer.data["banned"]
		for key in keys:
			if found.has(key):
				ratings[key] = found[key]
			if key in all_banned:
				banned.append(key)
	answer.data = {"ratings": ratings, "banned": banned, "badKeys": bad_keys}
	return answer


func _batch_with_room(playlist: String, seconds: float) -> Batch:
	var batch: Batch = _open.get(playlist)
	if batch == null or batch.keys.size() == MAX_KEYS:
		batch = Batch.new()
		_open[playlist] = batch
		_send.call_deferred(playlist, batch, seconds)
	return batch


func _send(playlist: String, batch: Batch, seconds: float) -> void:
	_open.erase(playlist)
	var query := {"playlist": playlist, "players": ",".join(PackedStringArray(batch.keys.keys()))}
	var answer := await _connection.read("rating/players", query, seconds)
	if answer.ok and not answer.data.has_all(["ratings", "banned"]):
		answer = LadderkeepAnswer.failure(Connection.NOT_LADDERKEEP, "Something other than Ladderkeep answered.")
	batch.answer = answer
	batch.finished.emit()
