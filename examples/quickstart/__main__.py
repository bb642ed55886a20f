"""Wake the service in service.py every night, and on weekday mornings."""

import pulumi

from pulumi_takoform import HttpWorker, WorkerCronTrigger, equivalent_crons

url = pulumi.Config().get("url") or "http://127.0.0.1:8000"
api = HttpWorker("api", url=url, handlers=["scheduled"])

cleanup = WorkerCronTrigger("cleanup", worker=api, cron="0 3 * * *", name="cleanup")

# The grammar has no ranges, so a range is one trigger for each value.
for cron in equivalent_crons("30 6 * * MON-FRI"):
    WorkerCronTrigger(f"morning {cron}", worker=api, cron=cron)

pulumi.export("cleanup", cleanup.schedule)
