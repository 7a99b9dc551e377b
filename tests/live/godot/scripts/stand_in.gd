extends RefCounted
## Only the members of a GameSpice matchmaker that the adapter uses, with the same names and types.


class Failure:
	var message := ""


class Outcome:
	var ok := true
	var error: Failure


class Playlist:
	var id: StringName
	var display_name := ""
	var game := ""
	var teams := 2
	var team_size := 1
	var ranked := true
	var placement_games := 10


class Rating:
	var rating := 1500.0
	var deviation := 350.0
	var volatility := 0.06
	var games: int = 0
	var last_played: int = 0


class Store:
	var ratings := {}

	func fetch(player_id: String, playlist: StringName) -> Rating:
		return ratings.get([player_id, playlist], Rating.new())

	func put(player_id: String, playlist: StringName, rating: Rating) -> Outcome:
		ratings[[player_id, playlist]] = rating
		return Outcome.new()


class Ticket:
	var id: String
	var members: PackedStringArray
	var queued_at_rating: float

	func member_ids() -> PackedStringArray:
		return members


class Match:
	var id := "m-1"
	var playlist: StringName
	var region := "eu"
	var formed_at := 1800000000.5
	var sides := []

	func tickets() -> Array:
		return sides[0] + sides[1]

	func roster() -> Array:
		return sides.map(func(side): return side.reduce(func(keys, ticket): return keys + Array(ticket.members), []))


var playlists: Array[Playlist] = []
var store := Store.new()
var queue := {}


func _init(id: StringName, team_size := 1) -> void:
	playlists.append(Playlist.new())
	playlists[0].id = id
	playlists[0].team_size = team_size


func enqueue(ticket_id: String, playlist_id: StringName, player_ids: PackedStringArray, latencies: Array, _party := ""):
	var outcome := Outcome.new()
	if latencies.size() != player_ids.size():
		outcome.ok = false
		outcome.error = Failure.new()
		outcome.error.message = "Latencies are missing."
		return outcome
	queue[ticket_id] = Ticket.new()
	queue[ticket_id].id = ticket_id
	queue[ticket_id].members = player_ids
	queue[ticket_id].queued_at_rating = store.fetch(player_ids[0], playlist_id).rating
	return outcome


func cancel(ticket_id: String) -> bool:
	return queue.erase(ticket_id)


func match_of(first: Array, second: Array) -> Match:
	var found := Match.new()
	found.playlist = playlists[0].id
	found.sides = [first, second].map(func(ids): return ids.map(func(id): return queue[id]))
	return found
