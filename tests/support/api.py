"""Calls to the API that tests of several subjects make."""

from tests.support.lobby import API, succeeded


def predict(lobby, *sides):
    return succeeded(
        lobby.post("rating/predict", {"playlist": "ranked", "sides": [s.split() for s in sides], "nonce": "n"})
    )


def me(client, token, **extra):
    return client.get(API + "me", headers={"Authorization": f"Bearer {token}"}, **extra)


def erase(lobby, **body):
    return succeeded(lobby.post("player/erase", body))["erased"]


def spans(lobby):
    return [(each["from"], each["to"], each["matches"]) for each in lobby.read("rating/seasons")["seasons"]]
