from django.urls import path

from ratings.api import boards, events, histories, ingest, lobby, matches, moderation, predicting, seasons

# /api/docs keeps this order within each scope. Django tries them in it too, so the busiest come first.
urlpatterns = [
    path("rating/submit", lobby.SubmitView.as_view()),
    path("rating/players", lobby.PlayersView.as_view()),
    path("player/names", lobby.NamesView.as_view()),
    path("rating/predict", predicting.PredictView.as_view()),
    path("rating/balance", predicting.BalanceView.as_view()),
    path("rating/leaderboard", boards.LeaderboardView.as_view()),
    path("player/profile", boards.ProfileView.as_view()),
    path("rating/history", histories.HistoryView.as_view()),
    path("rating/match", matches.MatchView.as_view()),
    path("rating/matches", matches.MatchesView.as_view()),
    path("rating/versus", matches.VersusView.as_view()),
    path("rating/seasons", histories.SeasonsView.as_view()),
    path("rating/season/results", seasons.SeasonResultsView.as_view()),
    path("ingest/matchzy/<playlist>", ingest.MatchZyView.as_view()),
    path("events", events.EventsView.as_view()),
    path("rating/void", moderation.VoidView.as_view()),
    path("jobs/<id>", moderation.JobView.as_view()),
    path("rating/restore", moderation.RestoreView.as_view()),
    path("rating/amend", moderation.AmendView.as_view()),
    path("rating/adjust", moderation.AdjustView.as_view()),
    path("rating/seed", seasons.SeedView.as_view()),
    path("rating/season/close", seasons.CloseSeasonView.as_view()),
    path("rating/season/finalize", seasons.FinalizeSeasonView.as_view()),
    path("player/merge", moderation.MergeView.as_view()),
    path("player/erase", moderation.EraseView.as_view()),
]
