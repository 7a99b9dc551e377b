from ratings.api import lobby, moderation, predicting, reading

# The busiest first, since Django tries them in order.
urls = [
    lobby.submit,
    lobby.players,
    lobby.names,
    predicting.predict,
    reading.leaderboard,
    reading.history,
    reading.match,
    reading.seasons,
    moderation.close_season,
    moderation.void,
    moderation.restore,
    moderation.amend,
    moderation.adjust,
    moderation.merge,
    moderation.erase,
    moderation.job,
]
