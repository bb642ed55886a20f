"""Every way to call the public interface. mypy checks this file, and a test runs it under Pulumi's mocks."""

import pulumi

from pulumi_takoform import (
    GoogleAccessToken,
    GoogleIdToken,
    HttpEndpoint,
    HttpWorker,
    OAuth2Client,
    Offering,
    TimezoneSchedule,
    WorkerCronTrigger,
    WorkerVersion,
    equivalent_crons,
)

api = HttpWorker("api", url="https://api.example", handlers=["fetch", "scheduled"], timeout_seconds=60)
shop = HttpWorker(
    "shop",
    versions=[
        WorkerVersion(url="https://a.example", handlers=["scheduled"], weight=9000),
        WorkerVersion(url=pulumi.Output.from_input("https://b.example"), handlers=["scheduled"], weight=1000),
    ],
)

cleanup = WorkerCronTrigger("cleanup", worker=api, cron="0 3 * * *", opts=pulumi.ResourceOptions(protect=True))
restock = WorkerCronTrigger("restock", worker=shop, cron=pulumi.Output.format("0 {0} * * *", 4))
digest = WorkerCronTrigger("digest", worker="billing", cron="30 6 * * 1", name="digest", space="prod", adopt=True)
on_v1 = WorkerCronTrigger("on-v1", worker="billing", cron="0 0 1 * *", deployment="billing-live")
offered = WorkerCronTrigger("offered", worker="billing", cron="0 1 1 * *", offering=Offering("standard", "7"))
theirs = WorkerCronTrigger.get("theirs", "prod/backup")

for cron in equivalent_crons("0 9 * * MON-FRI"):
    WorkerCronTrigger(f"report {cron}", worker=api, cron=cron)

words: pulumi.Output[str] = cleanup.schedule
generation: pulumi.Output[int] = cleanup.generation

poll = WorkerCronTrigger("poll", worker=api, cron="*/5 * * * *", grammar="standard")
report = TimezoneSchedule("report", worker=api, cron="0 9 * * MON-FRI", timezone="Europe/London", catch_up="12h")

key = pulumi.Output.secret("from-the-stacks-config")
HttpWorker(
    "billing",
    url="https://billing.example",
    handlers=["scheduled"],
    token=key,
    headers={"X-Api-Key": key},
    retry_statuses=[502, 503],
    retry_for="2h",
    retries=2,
    verify=True,
)

purge = HttpEndpoint("purge", url="https://shop.example/api/purge?days=30", method="GET", token=key, expect="purged")
invoices = HttpEndpoint(
    "invoices",
    url=pulumi.Output.concat("https://shop.example/api/invoices?key=", key),
    body={"batch": 100, "key": key},
    retry_for="6h",
)
HttpEndpoint("ping", url="https://shop.example/ping", method="PUT", body="a=1", headers={"Content-Type": "text/csv"})
client = OAuth2Client(token_url="https://id.example/token", client_id="cron", client_secret=key, secret_in="body")
HttpEndpoint("erp", url="https://erp.example/close", auth=client, accept_statuses=[302])
account = pulumi.Output.from_input("cron@shop.iam.gserviceaccount.com")
HttpWorker("run", url="https://a.run.app", handlers=["scheduled"], auth=GoogleIdToken(service_account=account))
HttpEndpoint("export", url="https://api.example/x", auth=GoogleAccessToken(service_account=account, scopes=["openid"]))
route: pulumi.Output[str] = purge.url

WorkerCronTrigger("purge", worker=purge, cron="0 2 * * *", paused=True)
TimezoneSchedule("invoices", worker=invoices, cron="0 18 L * *", timezone="UTC", paused=pulumi.get_stack() != "prod")
