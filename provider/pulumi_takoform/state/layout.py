"""Where each input and output stands in state. These names are a stored format: see docs/development.md."""

from typing import Any

from pulumi_takoform.client.errors import TakoformError

FORMAT = 2
HIDDEN_KEY = "__takoform"
"""The input that holds what a diff should not show. Pulumi leaves out a key that starts with two underscores."""
_HIDDEN_FIELDS = (
    *("format", "derived_name", "endpoint_source", "retry_seconds", "lineage", "worker_uid"),
    *("query_names", "header_names", "live_query_names", "live_header_names"),
)
_DEFAULTS = {"adopt": False, "endpoint_source": "environment", "retry_seconds": 60}
"""What a field means when it is left out. Pulumi rewrites the whole state at each step, so each value costs time."""


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    """Read a resource's inputs or outputs, in any released format, as the flat fields of today's.

    Format 1 has every field at the top. Format 2 nests some inputs, leaves defaults out, and adds only optional fields.
    """
    values: dict[str, Any] = _DEFAULTS | stored
    if isinstance(hidden := values.pop(HIDDEN_KEY, None), dict):
        values |= hidden
    if values.get("format", FORMAT) not in (1, FORMAT):
        raise TakoformError("This stack was last updated with a newer pulumi-takoform. Upgrade the package.")
    values["format"] = FORMAT
    return values


def is_format_1(inputs: dict[str, Any]) -> bool:
    return HIDDEN_KEY not in inputs


def without_defaults(values: dict[str, Any]) -> dict[str, Any]:
    return {field: value for field, value in values.items() if field not in _DEFAULTS or value != _DEFAULTS[field]}


def stored_inputs(values: dict[str, Any]) -> dict[str, Any]:
    """Lay out a resource's inputs as plans and state have them."""
    shown = without_defaults(values)
    hidden = {field: shown.pop(field) for field in _HIDDEN_FIELDS if field in shown}
    return shown | {HIDDEN_KEY: hidden}
