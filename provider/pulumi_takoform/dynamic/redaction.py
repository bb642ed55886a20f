"""Keep secret inputs out of messages. The engine hands them over in the clear, so the program says which they are."""

from collections.abc import Iterator, Sequence
from typing import Any

from pulumi_takoform.form.call_settings import SECRETS
from pulumi_takoform.form.gate import SCHEDULED
from pulumi_takoform.form.problems import Problem
from pulumi_takoform.text import quote

_SHORTEST_BARE = 8  # A shorter one is also a word, so it is hidden only where it is quoted.
_QUOTE_NO_PART = ("versions", "url", *SECRETS)


class Redactor:
    """One for the process, since a host's refusal of a trigger can quote its worker."""

    def __init__(self) -> None:
        self._secrets: set[str] = set()

    def learn(self, values: dict[str, Any], secret_inputs: Sequence[str]) -> None:
        texts = (text for field in secret_inputs for text in _texts(values.get(field)))
        self._secrets.update(text for text in texts if text != SCHEDULED)  # The gate's messages have that word anyway.

    def redact(self, message: str) -> str:
        for secret in sorted(self._secrets.copy(), key=len, reverse=True):
            message = message.replace(quote(secret), "[secret]")
            if len(secret) >= _SHORTEST_BARE:
                message = message.replace(secret, "[secret]")
        return message


def without_secret(problem: Problem, secret_inputs: Sequence[str]) -> str:
    """Most rules explain themselves with parts of the text, or with a rewrite of it. A few quote no part."""
    if problem.field not in secret_inputs or problem.field in _QUOTE_NO_PART:
        return problem.message
    return (
        f"{problem.field} is refused. It is a secret, so the reason is not shown; to see it, try the value "
        f"{'with `takoform-cron explain`' if problem.field == 'cron' else 'as a plain string'}."
    )


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        for item in value.values():
            yield from _texts(item)
