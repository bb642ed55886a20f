"""A worker's token and headers: what a call sends, and how to cut them out of a reply that echoes them."""

import html
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self
from urllib.parse import quote

from pulumi_takoform.form.call_settings import check_call_token, check_headers

CUT = "[secret]"
_PIECE_LENGTH = 8


@dataclass(frozen=True, repr=False)
class CallSecrets:
    token: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def checked(cls, token: object, headers: object) -> Self:
        """Build from untrusted values. Raises ValueError if one breaks a rule of `call_settings`."""
        return cls(None if token is None else check_call_token(token), check_headers(headers, token is not None))

    def __bool__(self) -> bool:
        return bool(self.token or self.headers)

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
        values = [*self.headers.values(), *filter(None, [self.token])]
        spellings = {spelling for value in values for spelling in _spellings(value)}
        return _cut_spans(text, _find_echoes(text, spellings))


def _spellings(value: str) -> tuple[str, ...]:
    return value, json.dumps(value)[1:-1], quote(value, safe=""), html.escape(value)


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
