"""This runs beside a client that openapi-python-client has generated."""

import sys

from ladderkeep_client import AuthenticatedClient, models
from ladderkeep_client.api.file_matches import define, submit, submit_many
from ladderkeep_client.api.read_ratings import events, playlists

client = AuthenticatedClient(sys.argv[1], sys.argv[2])
define.sync(client=client, body=models.DefineRequest([models.Declaration("duel")]))
sides = [[models.Participant("ann")], [models.Participant("bo")]]
match = models.Submission(playlist="duel", match_id="m1", sides=sides, placements=[1, 2])
print(f"{submit.sync(client=client, body=match).ratings['ann'].rating:.1f}")

other = models.Submission(playlist="other", match_id="m1", sides=sides, placements=[1, 2])
duplicate, refused = submit_many.sync(client=client, body=models.Submissions([match, other])).results
print(f"{duplicate.changes['ann']:.1f}")
print(refused.code.value)

[event] = events.sync(client=client).events
print(f"{event.data.sides[1][0].after:.1f}")
print(playlists.sync(client=client).playlists[0].tau)
