"""The parts of a call that may hold a secret, and how to cut them out of a reply that echoes them."""

import html
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self
from urllib.parse import quote, unquote_plus

from pulumi_takoform.form.call_settings import check_call_token, check_headers

CUT = "[secret]"
_PIECE_LENGTH = 8
_SHORTEST_FIELD = 4  # Or "page=1" would cut each 1 out of the host's own words.


@dataclass(frozen=True, repr=False)
class CallSecrets:
    token: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    query: str | None = None
    """An HttpEndpoint's, without its question mark."""
    body: str | None = None
    """An HttpEndpoint's."""

    @classmethod
    def checked(cls, token: object, headers: object, *, for_endpoint: bool = False) -> Self:
        """Build from untrusted values. Raises ValueError if one breaks a rule of `call_settings`."""
        checked_token = None if token is None else check_call_token(token)
        return cls(checked_token, check_headers(headers, token is not None, for_endpoint=for_endpoint))

    def __bool__(self) -> bool:
        return bool(self.token or self.headers or self.query or self.body)

    @cached_property
    def sent(self) -> dict[str, str]:
        """The HTTP headers that carry these secrets."""
        return {**self.headers, **({"Authorization": f"Bearer {self.token}"} if self.token else {})}

    def cut_from(self, text: str) -> str:
        """Replace each echo of a secret in `text` with "[secret]".

        An echo is often escaped or truncated, so any 8 consecutive characters of a secret count, as it is or escaped
        for JSON, a URL or HTML. A secret shorter than that counts only as a whole word.
        """
        if not (self and text):
            return text
        values = [value for name, value in self.headers.items() if name.lower() != "content-type"]
        values += filter(None, [self.token, self.query, self.body])
        values += [*_fields(self.query or ""), *_fields(self.body or "")]
        spellings = {spelling for value in values for spelling in _spellings(value)}
        return _cut_spans(text, _find_echoes(text, spellings))


def _fields(text: str) -> list[str]:
    """List the values in a query, a form or a JSON document, decoded as the service would echo them."""
    try:
        values = _json_values(json.loads(text))
    except (ValueError, RecursionError):
        values = [unquote_plus(pair.partition("=")[2] or pair) for pair in text.split("&")]
    return [value for value in values if len(value) >= _SHORTEST_FIELD]


def _json_values(document: object) -> list[str]:
    if isinstance(document, dict):
        document = list(document.values())
    if isinstance(document, list):
        return [value for item in document for value in _json_values(item)]
    return [] if document is None or isinstance(document, bool) else [str(document)]


def _spellings(value: str) -> tuple[str, ...]:
    return value, json.dumps(value)[1:-1], quote(value, safe="", errors="replace"), html.escape(value)


def _find_echoes(text: str, spellings: set[str]) -> list[tuple[int, int]]:
    """List the start and end of each echo in `text`. They may overlap."""
    size = _PIECE_LENGTH
    pieces = {spelling[start : start + size] for spelling in spellings for start in range(len(spelling) - size + 1)}
    spans = [(start, start + size) for start in range(len(text)) if text[start : start + size] in pieces]
    for spelling in spellings:
        if len(spelling) < size:
            whole_word = rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])"  # No letter or digit on either side.
            spans += [found.span() for found in re.finditer(whole_word, text)]
    return spans


def _cut_spans(text: str, spans: list[tuple[int, int]]) -> str:
    """Put one CUT in place of each group of spans that overlap or touch."""
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept.append(text[position:start] + CUT)
        position = max(position, end)
    return "".join(kept) + text[position:]
