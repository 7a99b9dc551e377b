extends RefCounted
## The results that Ladderkeep has not confirmed. Each is a file, and their names are in the order of play.

const Connection := preload("connection.gd")
const SET_ASIDE := "refused"


class Letter:
	var file_name: String
	## The request's body. It is never written again, so that every try has the same numbers.
	var json: String
	var body: Dictionary
	## It is not sent before this many milliseconds of Time.get_ticks_msec().
	var not_before := 0
	## Ladderkeep has the match, and we only wait to learn what it changed.
	var is_stored := false
	var tries := 0


signal set_aside(match_id: String, reason: String)

var letters: Array[Letter] = []

var _folder: String
var _latest_time := 0.0


## Returns why the folder cannot be used, or an empty string.
func open(folder: String) -> String:
	_folder = folder
	var probe := folder.path_join("probe-%d.tmp" % OS.get_process_id())
	if DirAccess.make_dir_recursive_absolute(folder.path_join(SET_ASIDE)) != OK or not _write(probe, "probe"):
		return "The outbox %s cannot be written to, so a restart would lose waiting results." % folder
	DirAccess.remove_absolute(probe)
	for file_name in DirAccess.get_files_at(folder):
		if file_name.ends_with(".json"):
			_load(file_name)
	return ""


## Returns whether the result is on disk. Otherwise it is only in memory.
func add(body: Dictionary) -> bool:
	# Matches with the same time would have no order.
	_latest_time = maxf(Time.get_unix_time_from_system(), _latest_time + 0.001)
	var letter := Letter.new()
	letter.json = '{"playedAt":%.6f,%s' % [_latest_time, Connection.as_json(body).substr(1)]
	letter.body = Connection.from_json(letter.json)
	letter.file_name = "%020d-%s.json" % [int(_latest_time * 1e6), letter.json.md5_text().left(8)]
	letters.append(letter)
	var path := _folder.path_join(letter.file_name)
	return _write(path + ".tmp", letter.json) and DirAccess.rename_absolute(path + ".tmp", path) == OK


func delete_file(letter: Letter) -> void:
	DirAccess.remove_absolute(_folder.path_join(letter.file_name))
	letter.is_stored = true


## Moves a result out of the way of later ones, with a note of the reason beside it.
func put_aside(letter: Letter, reason: String) -> void:
	letters.erase(letter)
	var path := _folder.path_join(SET_ASIDE).path_join(letter.file_name)
	if DirAccess.rename_absolute(_folder.path_join(letter.file_name), path) != OK:
		_write(path, letter.json)
	_write(path + ".txt", reason + "\n")
	set_aside.emit(str(letter.body.get("matchId", letter.file_name)), reason)


func _load(file_name: String) -> void:
	var letter := Letter.new()
	letter.file_name = file_name
	letter.json = FileAccess.get_file_as_string(_folder.path_join(file_name)).strip_edges()
	var parsed: Variant = Connection.from_json(letter.json)
	letter.body = parsed if parsed is Dictionary else {}
	if letter.body.has_all(["playlist", "matchId", "sides"]):
		letters.append(letter)
	else:
		put_aside(letter, "The file is not a result in JSON.")


static func _write(path: String, text: String) -> bool:
	var file := FileAccess.open(path, FileAccess.WRITE)
	if file == null:
		return false
	file.store_string(text)
	file.close()
	return FileAccess.get_file_as_string(path) == text
