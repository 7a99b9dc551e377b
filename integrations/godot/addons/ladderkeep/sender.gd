extends Node
## Declare the playlists and drain the outbox, oldest first and one request at a time, for as long as it takes.

const Connection := preload("connection.gd")
const Outbox := preload("outbox.gd")

const MAX_MATCHES := 100
const MAX_BYTES := 250_000
const SECONDS := 30.0
const LONGEST_PAUSE := 30.0
# A smaller difference from the server's clock may be only the time that its answer took.
const NOTABLE_SKEW := 5.0
const MOST_TRIES_FOR_CHANGES := 30
const NEEDED_SCOPES: Array[String] = ["RATING_READ", "RATING_WRITE"]
# With any other code, sending the same result again cannot help.
const PASSING_CODES: Array[String] = ["rate_limited", "import_pending", "unavailable", "no_playlist"]
const BAD_DECLARATION: Array[String] = ["invalid_field", "playlist_refused"]

signal rated(outcome: LadderkeepOutcome)
signal trouble(message: String)
signal checked(answer: LadderkeepAnswer)

var connection: Connection
var outbox: Outbox
## Whether the token was accepted, and every playlist has been declared.
var is_ready := false

var _first_settings := {}
var _fixed_settings := {}
var _declarations := 0
var _is_busy := false
var _not_before := 0
var _pause := 0.0
var _batch_size := MAX_MATCHES
var _clock_skew := 0.0


func declare(id: String, first_settings: Dictionary, fixed_settings: Dictionary) -> void:
	_first_settings[id] = first_settings
	_fixed_settings[id] = fixed_settings
	_declarations += 1
	is_ready = false


func try_now() -> void:
	_not_before = 0


func _process(_delta: float) -> void:
	if _is_busy or Time.get_ticks_msec() < _not_before or (is_ready and outbox.letters.is_empty()):
		return
	_is_busy = true
	var answer: LadderkeepAnswer
	if is_ready:
		answer = await _send_a_batch()
	else:
		answer = await _get_ready()
		checked.emit(answer)
	_is_busy = false
	if answer.ok:
		_pause = 0.0
		return
	trouble.emit(answer.error)
	_pause = clampf(2 * _pause, 0.5, LONGEST_PAUSE)
	_not_before = _in_seconds(maxf(_pause, minf(answer.retry_after, 2 * LONGEST_PAUSE)))


func _get_ready() -> LadderkeepAnswer:
	var declarations := _declarations
	var me := await connection.read("me", {}, SECONDS)
	if not me.ok:
		return me
	if not me.data.has_all(["scopes", "serverTime"]):
		return _not_ladderkeep()
	var scopes: Array = me.data["scopes"]
	for scope in NEEDED_SCOPES:
		if scope not in scopes:
			return LadderkeepAnswer.failure("missing_scope", "The token needs the scope %s." % scope)
	var server_time: float = me.data["serverTime"]
	var skew := server_time - Time.get_unix_time_from_system()
	_clock_skew = skew if absf(skew) > NOTABLE_SKEW else 0.0
	var answer := await _declare_playlists()
	# Results of the other playlists must not wait for a mistake in one declaration.
	var is_settled := answer.ok or answer.code in BAD_DECLARATION
	is_ready = is_settled and declarations == _declarations
	return answer


func _declare_playlists() -> LadderkeepAnswer:
	var listed := await connection.read("rating/playlists", {}, SECONDS)
	if not listed.ok:
		return listed
	var existing := {}
	for playlist: Dictionary in listed.data.get("playlists", []):
		existing[playlist["id"]] = true
	var outcome := listed
	for id: String in _first_settings.keys():
		var fixed: Dictionary = _fixed_settings[id]
		var first: Dictionary = _first_settings[id]
		var answer := listed
		if not existing.has(id):
			answer = await _define(id, [first, fixed])
		if answer.ok:
			# This also tells the admin which settings the game will set again.
			answer = await _define(id, [fixed])
		if not answer.ok:
			outcome = answer
			if answer.code not in BAD_DECLARATION:
				break
	return outcome


func _define(id: String, settings: Array[Dictionary]) -> LadderkeepAnswer:
	var declaration := {"id": id}
	for some in settings:
		declaration.merge(some, true)
	var answer := await connection.post("rating/define", Connection.as_json({"playlists": [declaration]}), SECONDS)
	for refusal: Dictionary in answer.data.get("refused", []):
		answer = LadderkeepAnswer.failure("playlist_refused", str(refusal["reason"]))
	for path: String in answer.data.get("ignored", []):
		trouble.emit("The playlist %s has no setting called %s." % [id, path.get_slice(".", 1)])
	if answer.code in BAD_DECLARATION:
		answer.error = "The playlist %s was not declared: %s" % [id, answer.error]
	return answer


func _send_a_batch() -> LadderkeepAnswer:
	var batch: Array[Outbox.Letter] = []
	var bodies := PackedStringArray()
	var bytes := 0
	for letter in outbox.letters:
		if letter.not_before > Time.get_ticks_msec():
			continue
		bytes += letter.json.to_utf8_buffer().size() + 1
		if batch.size() == _batch_size or (batch and bytes > MAX_BYTES):
			break
		batch.append(letter)
		bodies.append(_on_the_servers_clock(letter))
	if batch.is_empty():
		_not_before = _in_seconds(0.1)
		return LadderkeepAnswer.success()
	var answer := await connection.post("rating/submit-many", '{"matches":[%s]}' % ",".join(bodies), SECONDS)
	if answer.status in [400, 413]:
		return _find_the_unreadable(batch, answer)
	if not answer.ok:
		return answer
	var results: Variant = answer.data.get("results")
	if not results is Array or len(results) != batch.size():
		return _not_ladderkeep()
	_batch_size = mini(2 * _batch_size, MAX_MATCHES)
	for index in batch.size():
		var filed: Dictionary = results[index] if results[index] is Dictionary else {}
		if Connection.is_ok(filed) and filed.has_all(["standings", "changes"]):
			_confirm(batch[index], filed)
		elif not Connection.is_failure(filed):
			return _not_ladderkeep()
		elif filed["code"] == "rate_limited":
			var limited := LadderkeepAnswer.failure("rate_limited", str(filed["error"]))
			limited.retry_after = answer.retry_after
			return limited
		else:
			_handle_refusal(batch[index], str(filed["code"]), str(filed["error"]))
	return answer


# One bad body spoils its whole batch. Smaller and smaller batches leave it on its own.
func _find_the_unreadable(batch: Array[Outbox.Letter], answer: LadderkeepAnswer) -> LadderkeepAnswer:
	if batch.size() > 1:
		_batch_size = batch.size() >> 1
		return LadderkeepAnswer.success()
	if answer.code == Connection.NOT_LADDERKEEP:
		batch[0].not_before = _in_seconds(LONGEST_PAUSE)
		return answer
	outbox.put_aside(batch[0], answer.error)
	return LadderkeepAnswer.success()


func _confirm(letter: Outbox.Letter, filed: Dictionary) -> void:
	outbox.delete_file(letter)
	if not filed.has("job"):
		outbox.letters.erase(letter)
		rated.emit(LadderkeepOutcome.new(letter.body, filed))
		return
	# Later matches are being rated again for this one. Afterwards, the same request has its changes.
	letter.tries += 1
	letter.not_before = _in_seconds(0.25 * letter.tries)
	if letter.tries > MOST_TRIES_FOR_CHANGES:
		outbox.letters.erase(letter)


func _handle_refusal(letter: Outbox.Letter, code: String, error: String) -> void:
	if letter.is_stored:
		outbox.letters.erase(letter)
	elif code in PASSING_CODES:
		trouble.emit(error)
		letter.tries += 1
		letter.not_before = _in_seconds(minf(letter.tries, LONGEST_PAUSE))
		# The playlist may have been deleted since it was declared.
		if code == "no_playlist" and _first_settings.has(letter.body["playlist"]):
			is_ready = false
	else:
		outbox.put_aside(letter, error)


func _on_the_servers_clock(letter: Outbox.Letter) -> String:
	if not letter.body.get("playedAt") is float:
		return letter.json
	var played_at: float = letter.body["playedAt"]
	var now := Time.get_unix_time_from_system()
	# A time in the future was written under a clock that has since been set back.
	if _clock_skew == 0.0 and played_at <= now + NOTABLE_SKEW:
		return letter.json
	var field := '"playedAt":%.6f' % (minf(played_at, now) + _clock_skew)
	return RegEx.create_from_string('"playedAt":\\s*[0-9.eE+]+').sub(letter.json, field)


func _not_ladderkeep() -> LadderkeepAnswer:
	var sentence := "Something other than Ladderkeep answered at %s. Check the address and the proxy."
	return LadderkeepAnswer.failure(Connection.NOT_LADDERKEEP, sentence % connection.url)


static func _in_seconds(seconds: float) -> int:
	return Time.get_ticks_msec() + int(1000 * seconds)
