"""The error for a bad cron or time zone."""

from typing import NamedTuple

from pulumi_takoform.text import quote

MAX_LENGTH = 512


class Translation(NamedTuple):
    """A schedule from another dialect, as we write it."""

    cron: str
    timezone: str | None
    """None if a WorkerCronTrigger can take it."""


class CronError(ValueError):
    """A cron expression or a time zone is refused. The message gives the rule, and the rewrite if there is one."""

    def __init__(self, message: str, equivalent: list[str] | None = None, rewrite: Translation | None = None) -> None:
        super().__init__(message)
        self.equivalent = equivalent
        """Closed crons that together give the same schedule, or None if there are none."""
        self.rewrite = rewrite
        """The same schedule as we write it, if the text is in another dialect and has one."""


def refusal(cron: str, *lines: str, equivalent: list[str] | None = None) -> CronError:
    """Build the error for `cron`. Its message quotes the cron, and has each of `lines` that is not empty."""
    return CronError(f"cron {quote(cron)}: " + "\n".join(filter(None, lines)), equivalent)


def check_length(cron: str) -> None:
    if len(cron) > MAX_LENGTH:
        raise CronError(f"cron {quote(cron, 40)}: it has {len(cron)} characters, and the limit is {MAX_LENGTH}.")
