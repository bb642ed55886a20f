"""A worker's call settings as inputs, with the types and the rules that CallSettings declares."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pulumi_takoform.form.call_settings import SETTINGS, TYPES, WHOLE_SECRETS


def setting_fields(*, endpoint_only: bool) -> dict[str, Any]:
    """Define, for `create_model`, the inputs that only an HttpEndpoint has, or else those that every worker has."""
    return {name: _field(name) for name, setting in SETTINGS.items() if setting.endpoint_only is endpoint_only}


def _field(name: str) -> tuple[Any, Any]:
    setting = SETTINGS[name]
    description = f"{setting.description} Always secret." if name in WHOLE_SECRETS else setting.description
    # Our check comes first, since pydantic's message would quote a header's name, which may have the value in it.
    checked = Annotated[TYPES[name] | None, BeforeValidator(_unless_none(setting.check))]  # type: ignore[valid-type]
    return checked, Field(None, description=description, repr=not setting.secret)


def _unless_none(check: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: None if value is None else check(value)
