import inspect
import json
import re
from typing import Any

import msgspec
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentRegistry, ResolvedComponent

from integrations.api.endpoint import Operation
from integrations.api.permissions import NO_SCOPE
from integrations.api.wire import SCHEMA_REFERENCE, Failure, described_shapes
from integrations.models import Scope

# The docs page's sections, in an order that a newcomer can try. A generated client names its modules after them.
SECTIONS: dict[str, str] = {
    NO_SCOPE: "Check your token",
    Scope.RATING_WRITE: "File matches",
    Scope.RATING_READ: "Read ratings",
    Scope.RATING_MODERATE: "Moderate",
    Scope.PLAYER_KEYS: "Make player keys",
}
INTRODUCTION = """
Skill ratings for game servers. Every route below has an example that works, if you go from the top down.

1. **Get a token.** The server printed one at its first start, which is good for the first three sections. The others
   take the scopes `RATING_MODERATE` and `PLAYER_KEYS`. For a token with all four scopes, sign in to the admin and
   [add a credential](/admin/integrations/credential/add/) for an app. Or run this, which in a clone is
   `.venv/bin/ladderkeep`:

   ```
   ladderkeep issue_credential --org default --app game \\
     --scope RATING_READ --scope RATING_WRITE \\
     --scope RATING_MODERATE --scope PLAYER_KEYS
   ```
2. Press **Authorize**, and paste the token. This tab keeps it until you close the tab. Your own code sends it as
   `Authorization: Bearer tmci_…`.
3. Open `me` and press **Execute**. Then do the same with `rating/define`, to create a playlist, and `rating/submit`,
   to rate a match on it.

The examples are real calls. They leave a private playlist called `example`, which you can delete in the admin.
The routes for moderators refuse a field that they do not know, and the others ignore it. `2.0` is accepted wherever a
whole number is due.
"""
OUTAGE = Failure(False, "The database is busy or unreachable. Try again shortly.", "unavailable")
BAD_FIELD = Failure(False, "sides[1][0].participation must be at most 1.", "invalid_field")
FAILURES = {
    400: "The JSON is invalid, a value is out of bounds, or a correction has an unknown field.",
    401: "The token is missing, unknown, revoked or expired, or is not allowed from this address.",
    403: "The credential lacks a scope, or is of the wrong kind.",
    404: "There is no such playlist, match, player, season or job.",
    408: "`ts` is too far from the server's clock.",
    409: "A nonce or a matchId was used for something else, or the request contradicts the ledger.",
    410: "The cursor has missed events that are no longer kept.",
    413: "The body is over 256 KiB.",
    429: "The credential is over its rate limit. Retry-After says how long to wait.",
}
CLIENT_ERRORS = "\n".join(f"- **{status}** {cause}" for status, cause in FAILURES.items())
SERVER_ERROR = "The server has a problem of its own. Retry-After says how long to wait."


class MsgspecSchema(AutoSchema):
    def get_operation(
        self, path: str, path_regex: str, path_prefix: str, method: str, registry: ComponentRegistry
    ) -> dict[str, Any] | None:
        view: Any = self.view
        declared: Operation | None = getattr(getattr(view, method.lower()), "operation", None)
        if declared is None:
            return None
        summary, _, details = (inspect.getdoc(view) or "").partition("\n\n")
        [given], components = _schemas(declared.input_shape)
        (answer, failure), answer_components = _schemas(declared.answer_shape, Failure)
        operation: dict[str, Any] = {
            "operationId": re.sub("(?<=.)(?=[A-Z])", "_", type(view).__name__.removesuffix("View")).lower(),
            "tags": [SECTIONS[view.required_scope]],
            "summary": summary.removesuffix(".").replace("`", ""),
            "description": f"{details}\n\nScope: `{view.required_scope}`.".strip(),
            "security": [{"token": []}],
            "responses": {
                str(declared.status): {"description": "Done", **_json(answer)},
                # All errors have the same shape, so the 4xx statuses share one entry.
                "4XX": {"description": CLIENT_ERRORS, **_json(failure, example=msgspec.to_builtins(BAD_FIELD))},
                "503": {"description": SERVER_ERROR, **_json(failure, example=msgspec.to_builtins(OUTAGE))},
            },
        }
        if method == "GET":
            operation["parameters"] = _parameters(components.pop(declared.input_shape.__name__), path, declared.example)
        else:
            body = components[declared.input_shape.__name__]
            example = dict(declared.example)
            # The shape includes the parameters of the path, which OpenAPI lists apart from the body.
            for parameter in _parameters(body, path, example):
                if parameter["in"] == "path":
                    operation.setdefault("parameters", []).append(parameter)
                    del body["properties"][parameter["name"]], example[parameter["name"]]
                    body["required"].remove(parameter["name"])
            operation["requestBody"] = {"required": True, **_json(given, example=example)}
        _describe_defaults(components)
        _require_defaults(answer_components)
        for name, schema in (components | answer_components).items():
            registry.register_on_missing(ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, name))
        return operation


def _schemas(*shapes: type[msgspec.Struct]) -> tuple[tuple[dict[str, Any], ...], dict[str, Any]]:
    return msgspec.json.schema_components(shapes, ref_template=SCHEMA_REFERENCE)


def _describe_defaults(components: dict[str, Any]) -> None:
    """Put a request's defaults into words, because TypeScript's generator makes a field with a default required."""
    for schema in components.values():
        for field in schema.get("properties", {}).values():
            if (default := field.pop("default", None)) is not None:
                field["description"] = f"{field.get('description', '')} By default `{json.dumps(default)}`.".strip()


def _require_defaults(components: dict[str, Any]) -> None:
    """Mark the fields of an answer that have a default as required, because they are always sent."""
    for schema in components.values():
        for name, field in schema.get("properties", {}).items():
            if "default" in field:
                del field["default"]
                schema["required"].append(name)


def _json(schema: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema, **more}}}


def _parameters(query: dict[str, Any], path: str, example: dict[str, Any]) -> list[dict[str, Any]]:
    parameters = [
        {
            "name": name,
            "in": "path" if f"{{{name}}}" in path else "query",
            "required": name in query["required"],
            "schema": schema,
            "description": schema.get("description", ""),
            **({"example": example[name]} if name in example else {}),
        }
        for name, field_schema in query["properties"].items()
        for schema in field_schema.get("anyOf", [field_schema])
        # A query says "nothing" by leaving a field out, not by null.
        if schema != {"type": "null"}
    ]
    return sorted(parameters, key=lambda parameter: (not parameter["required"], parameter["name"] == "ts"))


def introduce(result: dict[str, Any], **hook: Any) -> dict[str, Any]:
    """Add the introduction, the remaining shapes and the order of the sections. drf-spectacular calls this last."""
    result["info"]["description"] = INTRODUCTION.strip()
    result["components"]["schemas"] = _schemas(*described_shapes)[1] | result["components"]["schemas"]
    return result | {"tags": [{"name": name} for name in SECTIONS.values()]}
