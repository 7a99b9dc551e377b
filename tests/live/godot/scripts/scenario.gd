extends SceneTree
## The base of each test's script. Whatever it says comes back to the test as JSON.

var ladder := Ladderkeep.new()
var outcomes := []
var troubles := []
var refusals := []


func _initialize() -> void:
	ladder.rated.connect(outcomes.append)
	ladder.trouble.connect(troubles.append)
	ladder.refused.connect(func(id, reason): refusals.append([id, reason]))
	root.add_child(ladder)
	# A script that fails stops where it is, and would never quit.
	create_timer(60).timeout.connect(quit.bind(1))
	await process_frame
	await call("run")
	quit()


func say(value) -> void:
	if value is LadderkeepAnswer:
		value = {"ok": value.ok, "code": value.code, "error": value.error, "data": value.data}
	print("SAID ", JSON.stringify(value))


func duel(id: String, winner := "ann", loser := "bo") -> LadderkeepResult:
	return LadderkeepResult.new(playlist(), id).add_side([winner], 1).add_side([loser], 2)


func playlist() -> String:
	return OS.get_environment("PLAYLIST")


func until(condition: Callable) -> void:
	while not condition.call():
		await create_timer(0.01).timeout


func sent() -> void:
	await until(func(): return ladder.waiting() == 0)
	await process_frame
