"""The refusal of a cron or a time zone."""

from pulumi_takoform.text import quote

MAX_LENGTH = 512


class CronError(ValueError):
    """A cron expression or a time zone is refused. The message gives the rule, and the rewrite if there is one."""

    def __init__(self, message: str, equivalent: list[str] | None = None) -> None:
        super().__init__(message)
        self.equivalent = equivalent


def refusal(cron: str, *lines: str, equivalent: list[str] | None = None) -> CronError:
    return CronError(f"cron {quote(cron)}: " + "\n".join(filter(None, lines)), equivalent)


def check_length(cron: str) -> None:
    if len(cron) > MAX_LENGTH:
        raise CronError(f"cron {quote(cron, 40)}: it has {len(cron)} characters, and the limit is {MAX_LENGTH}.")
