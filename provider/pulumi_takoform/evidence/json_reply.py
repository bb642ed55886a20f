"""What a reply in JSON says of the work. Keys and words are compared in any case."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from pydantic_core import from_json

from pulumi_takoform.evidence.reply import Reply

_SUCCESS_KEYS = ("ok", "success")
_RESULT_KEYS = ("status", "result")
_COUNT_KEYS = ("error", "errors", "failed", "failures")
_FAILURE_WORDS = ("error", "fail", "failed", "failure")
_FIELD_NAME = re.compile(r"[\w -]{1,40}")  # Any other key may be data, such as an address.
_FIGURES = (int, float, bool)
_MOST_FIGURES = 20
_MOST_TRIES_AT_THE_END = 500


class JsonReply(NamedTuple):
    members: dict[str, object]
    """Those of an object's top level. Of one that is too large to keep, those at its start and its end."""
    is_object: bool
    fault: str | None
    """Its `fault`, if it has one."""
    says_it_failed: bool
    says_it_succeeded: bool
    counts_failures: bool

    @property
    def figures(self) -> str:
        """List its numbers and booleans. Its strings can be personal."""
        shown = [
            f"{key}: {str(value).lower()}"
            for key, value in self.members.items()
            if type(value) in _FIGURES and _FIELD_NAME.fullmatch(key)
        ]
        return ", ".join(shown[:_MOST_FIGURES])


def read_json(reply: Reply) -> JsonReply | None:
    """Return None if the reply is not JSON."""
    try:  # Quicker parsers refuse what services really send: NaN, or half a surrogate pair.
        document = json.loads(reply.text) if reply.is_whole else _both_ends(reply.text, reply.end)
    except (ValueError, RecursionError):
        return None
    members: dict[str, object] = document if isinstance(document, dict) else {}
    fault, failed, succeeded, counted = None, False, False, False
    for spelling, value in members.items():
        key = spelling.lower()
        if key in _SUCCESS_KEYS:
            failed |= _word(value) in (False, "false", "0")
            succeeded |= value is True
        elif key in _RESULT_KEYS:
            failed |= _word(value) in _FAILURE_WORDS
        elif key in _COUNT_KEYS:
            counted |= bool(value) and _word(value) not in ("", "false", "0")
        elif key == "fault" and value is not False and _word(value) not in (None, "", [], {}):
            fault = as_text(value)
    return JsonReply(members, members is document, fault, failed, succeeded, counted)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _both_ends(start: str, end: str) -> object:
    """Parse what is kept of a large document. Raises ValueError if it does not start and end as JSON does."""
    document = from_json(start, allow_partial="trailing-strings")
    if start.lstrip()[0] + end.rstrip()[-1:] not in ("{}", "[]"):
        raise ValueError("it does not end as it began")
    if isinstance(document, dict):
        # What follows a comma is a whole object only if that comma is at the top level.
        for comma in [*re.finditer(r',(?=\s*")', end)][-_MOST_TRIES_AT_THE_END:]:
            with suppress(ValueError):
                return document | from_json("{" + end[comma.end() :])
    return document
