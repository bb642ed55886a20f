"""Call the route in server.mjs every morning, and keep trying for two hours if it is down.

pulumi config set --secret cronSecret "$CRON_SECRET"
"""

import pulumi

from pulumi_takoform import HttpEndpoint, TimezoneSchedule

config = pulumi.Config()
origin = config.get("origin") or "http://127.0.0.1:3000"

digest = HttpEndpoint(
    "digest-route",
    url=f"{origin}/api/cron/digest?batch=100",
    method="GET",
    token=config.require_secret("cronSecret"),
    retry_for="2h",
)
TimezoneSchedule("digest", name="digest", worker=digest, cron="0 7 * * *", timezone="Europe/London")
