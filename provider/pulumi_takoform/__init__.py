"""Cron triggers as code, for Pulumi and Takoform hosts.

The names below are the whole public Python interface. They load on first use, so that the command line does not
import Pulumi.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pulumi_takoform.cron.api import CronError, equivalent_crons
    from pulumi_takoform.resources.auth import GoogleAccessToken, GoogleIdToken, OAuth2Client
    from pulumi_takoform.resources.http_endpoint import HttpEndpoint
    from pulumi_takoform.resources.http_worker import HttpWorker, WorkerVersion
    from pulumi_takoform.resources.timezone_schedule import TimezoneSchedule
    from pulumi_takoform.resources.trigger import Offering
    from pulumi_takoform.resources.worker_cron_trigger import WorkerCronTrigger

__all__ = [
    "CronError",
    "GoogleAccessToken",
    "GoogleIdToken",
    "HttpEndpoint",
    "HttpWorker",
    "OAuth2Client",
    "Offering",
    "TimezoneSchedule",
    "WorkerCronTrigger",
    "WorkerVersion",
    "equivalent_crons",
]

_MODULES = {
    "CronError": "cron.api",
    "equivalent_crons": "cron.api",
    "GoogleAccessToken": "resources.auth",
    "GoogleIdToken": "resources.auth",
    "OAuth2Client": "resources.auth",
    "HttpEndpoint": "resources.http_endpoint",
    "HttpWorker": "resources.http_worker",
    "WorkerVersion": "resources.http_worker",
    "Offering": "resources.trigger",
    "TimezoneSchedule": "resources.timezone_schedule",
    "WorkerCronTrigger": "resources.worker_cron_trigger",
}

if not TYPE_CHECKING:  # Hidden from type checkers, which would otherwise accept any misspelt name.

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
