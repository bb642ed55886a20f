"""What a replica tells Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from pulumi_takoform.protocol import Outcome


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.runs = Counter(
            "takoform_cron_runs", "Runs that this replica finished.", ["outcome"], registry=self.registry
        )
        self.lateness = Histogram(
            "takoform_cron_lateness_seconds",
            "From a match to the start of its call.",
            buckets=(0.1, 0.5, 1, 2, 5, 10, 30, 60),
            registry=self.registry,
        )
        self.heartbeat = Gauge(
            "takoform_cron_scheduler_heartbeat_timestamp_seconds",
            "When the scheduler last completed a step.",
            registry=self.registry,
        )
        for outcome in set(Outcome) - {Outcome.RUNNING}:  # A counter that starts at 1 shows no increase.
            self.runs.labels(outcome.value)
