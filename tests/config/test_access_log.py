import json
import logging

import pytest

from config.serving.logs import JsonFormatter
from tests.support.lobby import API
from tests.support.marks import only_once

pytestmark = only_once


@pytest.fixture
def logged(lobby, caplog):
    caplog.set_level(logging.INFO)
    caplog.handler.setFormatter(JsonFormatter())
    caplog.clear()
    response = lobby.get("rating/players", playlist="ranked", players="secret-key")
    return response, json.loads(caplog.text)


def test_a_line_has_the_answers_request_id(logged):
    response, line = logged
    assert line["requestId"] == response["X-Request-Id"]


def test_a_line_says_who_asked_for_what(logged, lobby):
    _, line = logged
    assert (line["route"], line["status"], line["credential"]) == (API + "rating/players", 200, lobby.credential.pk)


def test_a_line_holds_no_secret(logged, lobby):
    _, line = logged
    assert "secret-key" not in str(line)
    assert lobby.token not in str(line)


@pytest.mark.parametrize("path", ["/join/", "/new-password/", "/admin/login/"])
def test_a_links_secret_is_not_logged(db, client, caplog, path):
    with caplog.at_level("DEBUG"):
        client.get(path, {"code": "1.hush-hush", "next": "/join/?code=1.hush-hush"})
    assert caplog.records
    assert "hush-hush" not in str([(record.getMessage(), getattr(record, "fields", "")) for record in caplog.records])
