"""What the two providers share. Pulumi starts one provider process for each preview, update, refresh or destroy."""

from pulumi_takoform.resources.hosts import Hosts
from pulumi_takoform.resources.ledger import Ledger
from pulumi_takoform.resources.trigger_lifecycle import TriggerLifecycle
from pulumi_takoform.resources.worker_lifecycle import WorkerLifecycle


class Process:
    def __init__(self) -> None:
        self.hosts = Hosts()
        ledger = Ledger()
        self.triggers = TriggerLifecycle(self.hosts, ledger)
        self.workers = WorkerLifecycle(self.hosts, ledger)


current = Process()
