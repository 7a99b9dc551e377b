extends Node
## Send one request to the API, and say in words what went wrong with it.

const API := "/api/integration/v1/"
## Another program answered in Ladderkeep's place.
const NOT_LADDERKEEP := "not_ladderkeep"

var url := ""
var token := ""
## Why no request can be sent, if the settings are wrong.
var problem := ""


func read(route: String, query: Dictionary, seconds: float) -> LadderkeepAnswer:
	var pairs := PackedStringArray()
	for field: String in query:
		pairs.append("%s=%s" % [field.uri_encode(), str(query[field]).uri_encode()])
	return await _send(HTTPClient.METHOD_GET, route + "?" + "&".join(pairs), "", seconds)


func post(route: String, json: String, seconds: float) -> LadderkeepAnswer:
	return await _send(HTTPClient.METHOD_POST, route, json, seconds)


## By default, Godot drops digits from numbers.
static func as_json(value: Variant) -> String:
	return JSON.stringify(value, "", false, true)


## Returns null for text that is not JSON. Unlike JSON.parse_string, it logs nothing.
static func from_json(text: String) -> Variant:
	var parser := JSON.new()
	return parser.data if parser.parse(text) == OK else null


func _send(method: HTTPClient.Method, path: String, body: String, seconds: float) -> LadderkeepAnswer:
	if problem:
		return LadderkeepAnswer.failure("not_configured", problem)
	if not is_inside_tree():
		return LadderkeepAnswer.failure("not_configured", "Add the Ladderkeep node to the scene tree before you call it.")
	var request := HTTPRequest.new()
	request.timeout = seconds
	# Godot would follow a redirect with a GET that has no token.
	request.max_redirects = 0
	add_child(request)
	var headers := PackedStringArray(["Authorization: Bearer " + token, "Content-Type: application/json"])
	var started := request.request(url + API + path, headers, method, body)
	var response: Array = [HTTPRequest.RESULT_CANT_CONNECT, 0, PackedStringArray(), PackedByteArray()]
	if started == OK:
		response = await request.request_completed
	request.queue_free()
	var outcome: int = response[0]
	var status: int = response[1]
	var response_headers: PackedStringArray = response[2]
	var bytes: PackedByteArray = response[3]
	if status >= 300 and status < 400:
		var sentence := "%s redirects to %s. Give the address that it redirects to."
		return LadderkeepAnswer.failure("redirected", sentence % [url, _header(response_headers, "location")], status)
	if outcome != HTTPRequest.RESULT_SUCCESS:
		return _no_response(outcome, seconds)
	var answer := _understand(status, from_json(bytes.get_string_from_utf8()))
	answer.retry_after = _header(response_headers, "retry-after").to_float()
	return answer


func _no_response(outcome: int, seconds: float) -> LadderkeepAnswer:
	if outcome == HTTPRequest.RESULT_TIMEOUT:
		return LadderkeepAnswer.failure("timeout", "%s did not answer within %s seconds." % [url, seconds])
	if outcome == HTTPRequest.RESULT_TLS_HANDSHAKE_ERROR:
		return LadderkeepAnswer.failure("unreachable", "Godot does not trust the certificate of %s." % url)
	return LadderkeepAnswer.failure("unreachable", "%s cannot be reached." % url)


func _understand(status: int, parsed: Variant) -> LadderkeepAnswer:
	var body: Dictionary = parsed if parsed is Dictionary else {}
	if status == 200 and is_ok(body):
		var answer := LadderkeepAnswer.success(body)
		answer.status = status
		return answer
	if status >= 400 and is_failure(body):
		return LadderkeepAnswer.failure(str(body["code"]), str(body["error"]), status)
	var sentence := "Something other than Ladderkeep answered at %s, with the status %d. Check the address and the proxy."
	return LadderkeepAnswer.failure(NOT_LADDERKEEP, sentence % [url, status], status)


static func is_ok(body: Dictionary) -> bool:
	return is_same(body.get("ok"), true)


static func is_failure(body: Dictionary) -> bool:
	return is_same(body.get("ok"), false) and body.has_all(["code", "error"])


static func _header(headers: PackedStringArray, lower_name: String) -> String:
	for header in headers:
		if header.to_lower().begins_with(lower_name + ":"):
			return header.substr(lower_name.length() + 1).strip_edges()
	return ""
