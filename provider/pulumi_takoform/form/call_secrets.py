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
_PIECE = 8


@dataclass(frozen=True, repr=False)
class CallSecrets:
    token: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def checked(cls, token: object, headers: object) -> Self:
        return cls(None if token is None else check_call_token(token), check_headers(headers, token is not None))

    def __bool__(self) -> bool:
        return bool(self.token or self.headers)

    @cached_property
    def sent(self) -> dict[str, str]:
        return {**self.headers, **({"Authorization": f"Bearer {self.token}"} if self.token else {})}

    def cut_from(self, text: str) -> str:
        """An echo is often escaped or cut short, so any 8 characters of a secret go. A shorter one goes as a word."""
        if not (self and text):
            return text
        values = [*self.headers.values(), *filter(None, [self.token])]
        spellings = {s for v in values for s in (v, json.dumps(v)[1:-1], quote(v, safe=""), html.escape(v))}
        pieces = {s[start : start + _PIECE] for s in spellings for start in range(len(s) - _PIECE + 1)}
        spans = [(start, start + _PIECE) for start in range(len(text)) if text[start : start + _PIECE] in pieces]
        for short in (s for s in spellings if len(s) < _PIECE):
            spans += [found.span() for found in re.finditer(rf"(?<![^\W_]){re.escape(short)}(?![^\W_])", text)]
        kept: list[str] = []
        position = 0
        for start, end in sorted(spans):
            if start > position or not kept:
                kept.append(text[position:start] + CUT)
            position = max(position, end)
        return "".join(kept) + text[position:]
