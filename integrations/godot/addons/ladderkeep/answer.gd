class_name LadderkeepAnswer
extends RefCounted
## What a call gives back. Check [member ok] first.

var ok := true
## The HTTP status, or 0 if there was no response.
var status := 0
## A stable name for the failure: one of the API's codes, or one of the addon's own.
var code := ""
## A sentence that names the cause. It is for your log, and may name a player's key.
var error := ""
var data := {}
## The server asked us to wait this many seconds.
var retry_after := 0.0


static func success(contents := {}) -> LadderkeepAnswer:
	var answer := LadderkeepAnswer.new()
	answer.data = contents
	return answer


static func failure(error_code: String, sentence: String, http_status := 0) -> LadderkeepAnswer:
	var answer := LadderkeepAnswer.new()
	answer.ok = false
	answer.code = error_code
	answer.error = sentence
	answer.status = http_status
	return answer
