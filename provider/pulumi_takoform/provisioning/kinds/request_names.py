"""The names in a worker's query and of its headers. They are inputs because a plan hides a secret whole."""

from collections.abc import Callable
from typing import Any

from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import UNKNOWN, Values


def _query_names(query: str) -> list[str]:
    """A part with no "=" is a value. So is one with nothing but "=" after its first, since base64 can end that way."""
    parts = (part.partition("=") for part in query.split("&"))
    return sorted({name for name, _, value in parts if value.strip("=")})


def _header_names(headers: dict[str, str]) -> list[str]:
    return sorted(map(str.lower, headers))


_NAMES: dict[str, tuple[str, Callable[[Any], list[str]]]] = {
    "query": ("query_names", _query_names),
    "headers": ("header_names", _header_names),
}


def request_names(review: Review[Any]) -> Values:
    """Give the inputs that hold the names. A plan needs both sides, so give the old ones too if state lacks them."""
    inputs: Values = {}
    for setting, (field, names_in) in _NAMES.items():
        if not review.knows(setting):
            inputs[field] = UNKNOWN
        elif value := getattr(review.wanted, setting, None):
            inputs[field] = names_in(value)
        if review.previous.get(setting) and field not in review.previous:
            inputs[f"live_{field}"] = names_in(review.previous[setting])
    return inputs
