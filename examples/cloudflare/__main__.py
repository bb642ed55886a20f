"""Run the `scheduled` handler of worker.mjs every Friday.

pulumi config set url https://reports.shop.example
pulumi config set --secret cronToken "$CRON_TOKEN"
"""

import pulumi

from pulumi_takoform import HttpWorker, WorkerCronTrigger

config = pulumi.Config()

reports = HttpWorker(
    "reports", url=config.require("url"), handlers=["scheduled"], token=config.require_secret("cronToken")
)
WorkerCronTrigger("report", name="report", worker=reports, cron="0 17 * * FRI", grammar="standard")
