"""What a Pulumi URN says of a resource."""

from functools import lru_cache
from typing import NamedTuple

from pulumi_takoform.text import quote

STACK_TYPE = "pulumi:pulumi:Stack"
TYPE_PREFIX = "pulumi-python:dynamic/takoform:"
TRIGGER_TYPES = (f"{TYPE_PREFIX}WorkerCronTrigger", f"{TYPE_PREFIX}TimezoneSchedule")
WORKER_TYPES = (f"{TYPE_PREFIX}HttpWorker", f"{TYPE_PREFIX}HttpEndpoint")
_SCHEME = "urn:pulumi:"


class Urn(NamedTuple):
    stack: str
    project: str
    parent_types: str
    """The types of its parents, outermost first and joined by "$". Empty if its parent is the stack."""
    type: str
    name: str
    """Its name in the program."""


@lru_cache(maxsize=32_768)
def parse_urn(urn: str) -> Urn:
    """Raises ValueError if the text is no URN."""
    parts = urn.removeprefix(_SCHEME).split("::", 3)
    if len(parts) < 4 or not urn.startswith(_SCHEME):
        raise ValueError(f"{quote(urn)} is not a URN.")
    stack, project, types, name = parts
    parent_types, _, own_type = types.rpartition("$")
    return Urn(stack, project, parent_types, own_type, name)


def program_name(urn: str) -> str:
    return parse_urn(urn).name
