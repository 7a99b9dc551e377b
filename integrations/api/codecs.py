"""The API reads and writes JSON whatever the headers say, because game servers and `curl -d` seldom set them."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

import msgspec
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from integrations.api import decoding, wire

RAW_BODY = "ladderkeep.raw_body"

encode = msgspec.json.Encoder().encode


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(wire.MAX_BODY_BYTES + 1)
        if len(body) > wire.MAX_BODY_BYTES:
            raise wire.too_large()
        if parser_context:
            # The nonce check compares these bytes, to tell a retry from a different request with the same nonce.
            parser_context["request"]._request.META[RAW_BODY] = body
        return decoding.parse_json(body)


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Mapping[str, Any] | None = None
    ) -> bytes:
        return encode(data)


class JsonOnlyNegotiation(BaseContentNegotiation):
    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
