"""The triggers that a program declares on an HttpWorker, described for that worker's check."""

import asyncio
import json
from collections.abc import Callable, Sequence
from typing import Any

import pulumi

from pulumi_takoform.form.names import check_name
from pulumi_takoform.resources.registration import Registration, problems_with

_PEEK_SECONDS = 0.25


class Attached:
    def __init__(self) -> None:
        self._triggers: list[tuple[Registration, dict[str, Any], Callable[..., list[str]]]] = []

    def add(self, trigger: Registration, schedule: dict[str, Any], problems: Callable[..., list[str]]) -> None:
        """`problems` takes the arguments in `schedule`, by name."""
        self._triggers.append((trigger, schedule, problems))

    async def described(self) -> str:
        """Awaited when the worker is registered, which is after the program's body has declared its triggers."""
        triggers = [*self._triggers]
        arguments = [v for t, schedule, _ in triggers for v in (t.name, t.space, t.default_name, *schedule.values())]
        resolved = await _peek([value for value in arguments if isinstance(value, pulumi.Output)])

        def value(argument: Any, *, secret_too: bool = False) -> Any:
            found, secret = (
                resolved.get(argument, (None, False)) if isinstance(argument, pulumi.Output) else (argument, False)
            )
            return found if secret_too or not secret else None

        return json.dumps(
            [
                {
                    "logical_name": trigger.logical_name,
                    "default_name": value(trigger.default_name),
                    "name": value(trigger.name),
                    "space": value(trigger.space),
                    "refused": bool(
                        trigger.problems
                        or problems_with([(check_name, value(trigger.name, secret_too=True))])
                        or problems(**{name: value(given, secret_too=True) for name, given in schedule.items()})
                    ),
                    "wide": "timezone" in schedule or value(schedule.get("grammar")) == "standard",
                    "protected": bool(trigger.opts.protect),
                    "retained": bool(trigger.opts.retain_on_delete),
                }
                for trigger, schedule, problems in triggers
            ]
        )


async def _peek(outputs: Sequence[pulumi.Output[Any]]) -> dict[pulumi.Output[Any], tuple[str | None, bool]]:
    """The text and secrecy of those that resolve soon. The others may be waiting for this very worker."""

    async def resolve(output: pulumi.Output[Any]) -> tuple[str | None, bool]:
        found = await output.future()
        return found if isinstance(found, str) else None, await output.is_secret()

    tasks = {output: asyncio.ensure_future(resolve(output)) for output in outputs}
    if tasks:
        await asyncio.wait(tasks.values(), timeout=_PEEK_SECONDS)
    return {output: task.result() for output, task in tasks.items() if task.done()}
