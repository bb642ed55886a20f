"""Broken rules as values, so that all of them can be collected before any is shown."""

from dataclasses import dataclass

from pydantic import ValidationError

from pulumi_takoform.text import printable, shorten


@dataclass(frozen=True)
class Problem:
    field: str
    message: str


def problems_of(error: ValidationError) -> list[Problem]:
    """Turn pydantic's errors into Problems.

    An error from one of our validators keeps its message. Any other names the field, and never quotes its value.
    """
    problems = []
    for found in error.errors(include_url=False, include_input=False):
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{shorten(step, 80)}" for step in found["loc"])
        our_error = found.get("ctx", {}).get("error")
        message = (
            str(our_error) if our_error else printable(f"{path.removeprefix('.') or 'the value'}: {found['msg']}.")
        )
        problems.append(Problem(str(found["loc"][0]) if found["loc"] else "", message))
    return problems


def summary_of(error: ValidationError, most: int = 10) -> str:
    """Join the messages of the first `most` problems into one line."""
    return " ".join(problem.message for problem in problems_of(error)[:most])
