import re
from io import StringIO

import pytest
from django.core.management import call_command

from benchmarks.harness.instance import PROJECT
from integrations.models import Credential, Scope
from tests.support.factories import AppFactory
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import API, Lobby, succeeded
from tests.support.marks import only_once
from tests.support.routes import ENDPOINTS

pytestmark = only_once


@pytest.fixture
def schema(db, client):
    return succeeded(client.get("/api/schema"))


def in_the_pages_order(schema):
    operations = [(path, operation) for path, methods in schema["paths"].items() for operation in methods.values()]
    return [each for tag in schema["tags"] for each in operations if each[1]["tags"] == [tag["name"]]]


def execute(lobby, path, operation):
    route = path.removeprefix(API)
    given = {each["name"]: each["example"] for each in operation.get("parameters", ()) if "example" in each}
    if "requestBody" in operation:
        return lobby.post(route.format(**given), operation["requestBody"]["content"]["application/json"]["example"])
    return lobby.get(route.format(**given), **given)


def test_every_route_has_a_summary_of_one_line(schema):
    summaries = [operation["summary"] for _, operation in in_the_pages_order(schema)]
    assert len(set(summaries)) == len(ENDPOINTS)
    assert [summary for summary in summaries if not 10 <= len(summary) <= 72 or "\n" in summary] == []


@pytest.mark.parametrize("jobs_keep_up", [True, False])
def test_every_example_works_from_the_top_down_and_again(schema, jobs_keep_up):
    lobby = Lobby(AppFactory())
    for path, operation in in_the_pages_order(schema) * 2:
        response = execute(lobby, path, operation)
        # No example makes a flag, and only a finished job has changes.
        excuses = {"rating/flags/resolve": "no_flag"} | ({} if jobs_keep_up else {"jobs/{id}/changes": "job_not_done"})
        if excuse := excuses.get(path.removeprefix(API)):
            assert response.json()["code"] == excuse
        else:
            assert str(response.status_code) == min(operation["responses"]), (path, response.text)
        if jobs_keep_up:
            run_waiting_jobs()
    run_waiting_jobs()
    assert set(lobby.owner.jobs.values_list("state", flat=True)) == {"done"}


def test_the_first_examples_are_the_ones_that_the_introduction_names(schema):
    first = [path.removeprefix(API) for path, _ in in_the_pages_order(schema)[:3]]
    assert first == ["me", "rating/define", "rating/submit"]
    assert all(f"`{route}`" in schema["info"]["description"] for route in first)


def test_the_command_that_it_offers_gives_a_token_for_every_example(schema):
    command = re.search(r"ladderkeep (issue_credential.*?)```", schema["info"]["description"], re.DOTALL)[1]
    call_command(*command.replace("\\", "").split(), stdout=StringIO())
    assert set(Credential.objects.get().scopes.split()) == set(Scope.values)


def test_the_example_of_an_erasure_erases_somebody(schema):
    lobby = Lobby(AppFactory())
    answers = {path: execute(lobby, path, operation).json() for path, operation in in_the_pages_order(schema)}
    assert answers[API + "player/erase"]["erased"] == 1


def test_a_setting_is_described_with_its_defaults(schema):
    k_factor = schema["components"]["schemas"]["Declaration"]["properties"]["kFactor"]
    assert k_factor["description"].endswith("By default `32.0` for elo_performance; `0.33` for margin_league.")


def test_only_a_players_export_has_objects_without_a_type(schema):
    def is_untyped(part):
        if isinstance(part, list):
            return any(map(is_untyped, part))
        if not isinstance(part, dict):
            return False
        says_nothing = part.get("type") == "object" and not {"properties", "additionalProperties"} & part.keys()
        return says_nothing or part.get("items") == {} or any(map(is_untyped, part.values()))

    assert [name for name, shape in schema["components"]["schemas"].items() if is_untyped(shape)] == ["PersonalData"]


def test_no_field_of_a_shape_has_a_default_that_would_make_it_required_in_typescript(schema):
    shapes = schema["components"]["schemas"]
    assert not [name for name in shapes for field in shapes[name]["properties"].values() if "default" in field]
    assert shapes["Participant"]["properties"]["leaver"]["description"] == "By default `false`."


def test_the_manual_lists_the_same_error_codes_and_figures_as_the_schema(schema):
    def listed(table_header, column):
        table = (PROJECT / "docs" / "api.md").read_text().partition(table_header)[2].partition("\n\n")[0]
        return {name for row in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[column])}

    shapes = schema["components"]["schemas"]
    codes = {name for name in listed("| Status | `code` |", 2) if name.islower()}
    assert codes == set(shapes["Failure"]["properties"]["code"]["enum"])
    assert listed("| Figure | Models | Meaning |", 1) == shapes["Figures"]["properties"].keys()
