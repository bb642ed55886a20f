"""What holds for every outside host, whichever Host API it speaks."""

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Attachment, Resource
from pulumi_takoform.text import quote

_LONGEST_CRON = 64


def check_outside_schedule(endpoint: str, content: Attachment) -> None:
    """Raise unless the official trigger Forms can take this schedule: a short portable cron, in UTC, not paused."""
    if content.timezone:
        raise TakoformError(
            f"{endpoint} has no TimezoneSchedule; only `takoform-cron serve` does. On this host, use a "
            "WorkerCronTrigger, whose times are in UTC."
        )
    if content.paused:
        raise TakoformError(
            f"paused: {endpoint} cannot pause a trigger; only `takoform-cron serve` can. On this host, leave the "
            "trigger out of the program."
        )
    if len(content.cron) > _LONGEST_CRON:
        raise TakoformError(
            f"cron: its portable form has {len(content.cron)} characters, and {endpoint} takes {_LONGEST_CRON} "
            "at most. Split it between two triggers."
        )


def require_no_swap(endpoint: str, replaces: Resource | None) -> None:
    """Raise if a create is to replace a trigger in one transaction, which only the embedded host can do."""
    if replaces:
        raise TakoformError(
            f"{endpoint} cannot swap {quote(replaces.name)} for a new trigger; only `takoform-cron serve` can."
        )


def hidden_worker_reason(worker: str) -> str:
    """Say why a trigger may be live though neither it nor its worker is found: a host hides both from other tenants."""
    return f"its worker {quote(worker)} cannot be seen either, which is what another tenant's token would show"
