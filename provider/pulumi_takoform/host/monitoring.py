"""What a replica tells Prometheus and its log about runs."""

import collections
import logging
from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from pulumi_takoform.host.store.runs.moves import Finished
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import shorten

log = logging.getLogger(__name__)
_MOST_NAMED = 1000


class Monitor:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.across_spaces = CollectorRegistry()
        """What counts the work of every space, and so is not for a token that has only some."""
        self._runs = Counter(
            "takoform_cron_runs", "Runs that this replica finished.", ["outcome"], registry=self.across_spaces
        )
        self.lateness = Histogram(
            "takoform_cron_lateness_seconds",
            "From a match to the start of its call.",
            buckets=(0.1, 0.5, 1, 2, 5, 10, 30, 60),
            registry=self.across_spaces,
        )
        self.heartbeat = Gauge(
            "takoform_cron_scheduler_heartbeat_timestamp_seconds",
            "When the scheduler last completed a step.",
            registry=self.registry,
        )
        for outcome in set(Outcome) - {Outcome.RUNNING}:  # A counter that starts at 1 shows no increase.
            self._runs.labels(outcome.value)

    def metrics(self, *, all_spaces: bool) -> bytes:
        return generate_latest(self.registry) + (generate_latest(self.across_spaces) if all_spaces else b"")

    def observe(self, event: object) -> None:
        """Listen to the database: count the runs that have finished, and log each that was not accepted."""
        if not isinstance(event, Finished):
            return
        counts = collections.Counter(run.outcome for run in event.others)
        counts[Outcome.ACCEPTED.value] = event.accepted
        for outcome, count in counts.items():
            self._runs.labels(outcome).inc(count)
        for run in event.others:
            fields = {"run": run.id, "trigger": run.trigger_name, "space": run.space, "outcome": run.outcome}
            fields |= {"url": run.url, "detail": shorten(run.detail, 500)}
            level = logging.INFO if run.outcome == Outcome.SKIPPED else logging.WARNING
            log.log(level, "run not accepted", extra={"fields": fields})
        log.info("runs recorded", extra={"fields": dict(+counts)})


def failing_metrics(failing: Sequence[tuple[str, str]]) -> bytes:
    """Return the metrics for these spaces and names. They come from the database, so all replicas give the same."""
    registry = CollectorRegistry()
    Gauge("takoform_cron_failing_triggers", "How many triggers are failing.", registry=registry).set(len(failing))
    named = Gauge("takoform_cron_trigger_failing", "1 for a failing trigger.", ["space", "trigger"], registry=registry)
    for space, name in sorted(failing)[:_MOST_NAMED]:
        named.labels(space, name).set(1)
    return generate_latest(registry)
