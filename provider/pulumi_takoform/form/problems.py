"""A broken rule as a value, so that all of them can be collected before any is shown."""

from dataclasses import dataclass

from pydantic import ValidationError

from pulumi_takoform.text import printable


@dataclass(frozen=True)
class Problem:
    field: str
    message: str


def problems_of(error: ValidationError) -> list[Problem]:
    """pydantic's errors, in the Form's own words where it has them. They repeat no value that a rule did not quote."""
    problems = []
    for found in error.errors(include_url=False, include_input=False):
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in found["loc"])
        ours = found.get("ctx", {}).get("error")
        message = str(ours) if ours else printable(f"{path.removeprefix('.') or 'the value'}: {found['msg']}.")
        problems.append(Problem(str(found["loc"][0]) if found["loc"] else "", message))
    return problems


def summary_of(error: ValidationError, most: int = 10) -> str:
    return " ".join(problem.message for problem in problems_of(error)[:most])
