"""Wake the service in service.py every night, and on weekday mornings."""

import pulumi

from pulumi_takoform import HttpWorker, TimezoneSchedule, WorkerCronTrigger

url = pulumi.Config().get("url") or "http://127.0.0.1:8000"
api = HttpWorker("api", url=url, handlers=["scheduled"])

cleanup = WorkerCronTrigger("cleanup", worker=api, cron="0 3 * * *", name="cleanup")
TimezoneSchedule("morning", worker=api, cron="30 6 * * MON-FRI", timezone="Europe/London")

pulumi.export("cleanup", cleanup.schedule)
