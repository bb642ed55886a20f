"""The peer of a command."""

import inspect
import sys

from pulumi_takoform import tuning


def tuned_python(code: str) -> tuple[str, ...]:
    """Return a command that runs the code with the settings of `takoform-cron`'s process, and none of its imports."""
    return sys.executable, "-c", f"{inspect.getsource(tuning)}\ntune_own_process()\n{code}"
