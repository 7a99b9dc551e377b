"""Describes endpoints to drf-spectacular from the msgspec shapes that validate them."""

import inspect
from typing import Any

import msgspec
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentRegistry, ResolvedComponent

from integrations.api.wire import Failure

FAILURES = {
    400: "Bad JSON, or a value out of bounds",
    401: "A missing, unknown, revoked or expired token, or a barred address",
    403: "A missing scope, or the wrong kind of credential",
    404: "No such playlist, match, player, season or job",
    408: "`ts` is too far from the server's clock",
    409: "A nonce or a matchId was used for something else, or the request contradicts the ledger",
    413: "The body is over 256 KiB",
    429: "Over the rate limit; see Retry-After",
    503: "Trouble of the server's own; see Retry-After",
}


class MsgspecSchema(AutoSchema):
    def get_operation(
        self, path: str, path_regex: str, path_prefix: str, method: str, registry: ComponentRegistry
    ) -> dict[str, Any] | None:
        view: Any = self.view
        if not hasattr(view, "input_shape"):
            return None
        (given, answer, failure), components = msgspec.json.schema_components(
            (view.input_shape, view.answer_shape, Failure), ref_template="#/components/schemas/{name}"
        )
        operation: dict[str, Any] = {
            "operationId": type(view).__name__,
            "tags": [view.route.partition("/")[0]],
            "description": f"{inspect.getdoc(view)}\n\nScope: {view.scope or 'none'}.",
            "security": [{"token": []}],
            "responses": {
                str(view.success_status): {"description": "Done", **_json(answer)},
                **{str(status): {"description": cause, **_json(failure)} for status, cause in FAILURES.items()},
            },
        }
        if method == "GET":
            operation["parameters"] = _parameters(components.pop(view.input_shape.__name__), path)
        else:
            operation["requestBody"] = {"required": True, **_json(given)}
        for name, schema in components.items():
            registry.register_on_missing(ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, name))
        return operation


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def _parameters(query: dict[str, Any], path: str) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "in": "path" if f"{{{name}}}" in path else "query",
            "required": name in query["required"],
            # A query says "nothing" by leaving a field out, not by null.
            "schema": next(each for each in schema.get("anyOf", [schema]) if each != {"type": "null"}),
        }
        for name, schema in query["properties"].items()
    ]
