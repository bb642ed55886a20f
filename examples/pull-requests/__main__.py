"""One program for the stack "prod" and for a stack per pull request. Only production's triggers fire by themselves.

pulumi stack init pr-123
pulumi up --config origin=https://pr-123.shop.example
takoform-cron fire invoices --space pr-123
pulumi destroy --remove
"""

import pulumi

from pulumi_takoform import HttpEndpoint, TimezoneSchedule

stack = pulumi.get_stack()
origin = pulumi.Config().require("origin")

for name, cron in {"invoices": "0 18 LW * *", "cleanup": "0 3 * * *"}.items():
    # A space for each stack lets every stack use the same short names.
    route = HttpEndpoint(f"{name}-route", url=f"{origin}/jobs/{name}", space=stack)
    TimezoneSchedule(
        name, name=name, space=stack, worker=route, cron=cron, timezone="Europe/London", paused=stack != "prod"
    )
