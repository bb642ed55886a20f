"""The programs whose plans are recorded. After a change here, run `python -m tests.plan.record`.

In a program, SERVICE is the URL of a stand-in for the team's services.
"""

from typing import NamedTuple

from tests.plan import edits

ALL_STEPS = ("--show-sames", "--show-replacement-steps")


class Scenario(NamedTuple):
    deployed: str
    previews: dict[str, tuple[str, ...]]
    """For each recording's name, the program and then the options of `pulumi preview --json`."""


WORKER = """
def worker(name, handlers=("scheduled",), on_host=None, path="", **more):
    return HttpWorker(name, name=on_host or name, url=f"{SERVICE}/{name}{path}", handlers=list(handlers), **more)
"""

# name: cron before, cron after, the rules that it trips. Each has a worker to itself, unless it has a dot in its name.
RULE_CASES = {
    "never": (None, "0 0 30 2 *", {"never-fires"}),
    "leap-day": (None, "0 0 29 2 *", {"skips-months"}),
    "mondays-in-february": (None, "0 0 30 2 1", {"day-or-weekday"}),
    "first-monday": (None, "30 0 1 * 1", {"day-or-weekday"}),
    "mondays-in-march": (None, "30 0 * 3 1", set()),
    "day-31": (None, "0 0 31 * *", {"skips-months"}),
    "day-29": (None, "0 0 29 * *", {"skips-months"}),
    "day-28": (None, "0 0 28 * *", set()),
    "new-years-eve": (None, "0 0 31 12 *", set()),
    "twins.old": ("0 3 13 * *", "0 3 13 * *", set()),
    "twins.old-daily": ("0 20 * * *", "0 20 * * *", set()),
    "twins.new": (None, "0 3 * * 5", {"duplicate"}),
    "twins.next-minute": (None, "1 3 * * 5", set()),
    "twins.other-month": (None, "1 4 * 2 *", set()),
    "twins.another-month": (None, "1 4 * 3 *", set()),
    "not-a-twin": (None, "0 3 * * 5", set()),
    "earlier-today": ("0 23 * * *", "0 5 * * *", {"run-skipped"}),
    "later-today": ("0 5 * * *", "0 23 * * *", {"run-repeated"}),
    "both-to-come": ("0 23 * * *", "1 12 * * *", set()),
    "both-past": ("0 5 * * *", "59 11 * * *", set()),
    "earlier-this-week": ("0 3 * * 5", "0 3 * * 1", {"run-skipped"}),
    "later-this-week": ("0 3 * * 1", "0 3 * * 0", {"run-repeated"}),
    "still-this-week": ("0 3 * * 5", "0 3 * * 4", set()),
    "earlier-this-month": ("0 3 20 * *", "0 3 5 * *", {"run-skipped"}),
    "later-this-month": ("0 3 5 * *", "0 3 20 * *", {"run-repeated"}),
    "earlier-but-past": ("0 3 10 * *", "0 3 5 * *", set()),
    "gone": ("0 3 * * *", None, set()),
}


def _rule_cases(side):
    crons = {name: case[side] for name, case in RULE_CASES.items() if case[side]}
    return f"""{WORKER}
workers = {{name: worker(name) for name in {sorted({name.partition(".")[0] for name in RULE_CASES})}}}
for name, cron in {crons}.items():
    WorkerCronTrigger(name, worker=workers[name.partition(".")[0]], cron=cron)
"""


_RULES_BEFORE = f"""{_rule_cases(0)}
WorkerCronTrigger("dropped", worker=worker("shrinking"), cron="0 3 * * *")
WorkerCronTrigger("moved", worker=worker("left"), cron="0 3 * * *")
worker("right"), worker("idle")
WorkerCronTrigger("job", worker=worker("repointed", path="/jobs/cleanup"), cron="0 3 * * *")
"""
_RULES_DEPLOYED = (
    _RULES_BEFORE + 'WorkerCronTrigger("goes-with-its-worker", worker=worker("renamed"), cron="0 3 * * *")'
)
_RULES_AFTER = f"""{_rule_cases(1)}
worker("shrinking", ["fetch"]), worker("idle", ["fetch"], path="/elsewhere"), worker("left"), worker("renamed")
WorkerCronTrigger("job", worker=worker("repointed", path="/jobs/billing"), cron="0 3 * * *")
WorkerCronTrigger("moved", worker=(right := worker("right")), cron="0 3 * * *")
WorkerCronTrigger("secret", worker=right, cron=pulumi.Output.secret("7 7 * * *"))
WorkerCronTrigger("unknown", worker=worker("new").uid.apply(lambda uid: "right"), cron="0 4 * * *")
"""
_WORKER_REPLACED = _RULES_BEFORE + 'worker("renamed", on_host="another-name")'

_MOVES = f"""{WORKER}
def by_cron(name, schedule):
    on = worker(name)
    for cron in equivalent_crons(schedule):
        WorkerCronTrigger(f"{{name}} {{cron}}", worker=on, cron=cron)
def by_position(name, schedule):
    on = worker(name)
    for position, cron in enumerate(equivalent_crons(schedule)):
        WorkerCronTrigger(f"{{name}} {{position}}", worker=on, cron=cron)
def named(resource, name, cron="0 3 * * *", **more):
    WorkerCronTrigger(resource, name=name, worker=worker(f"api-{{name}}").name, cron=cron, **more)
"""
_MOVES_DEPLOYED = f"""{_MOVES}
by_cron("later", "0 */6 * * *"), by_cron("earlier", "30 */6 * * *")
by_cron("more", "0 3 * * *"), by_cron("slid", "0 1,2 * * *")
by_position("grown", "0 6,18 * * *"), by_position("shrunk", "0 6,9,18 * * *")
named("old-a", "a"), named("old-b", "b"), named("old-c", "c")
WorkerCronTrigger("moving", worker=worker("home"), cron="0 3 * * *")
"""
_MOVES_AFTER = f"""{_MOVES}
by_cron("later", "30 */6 * * *"), by_cron("earlier", "0 */6 * * *")
by_cron("more", "0 15,16 * * *"), by_cron("slid", "0 2,3 * * *")
by_position("grown", "0 6,9,18 * * *"), by_position("shrunk", "0 6,18 * * *")
by_position("month-end", "0 13 25-31,1-5 * *")
named("new-a", "a"), named("new-b", "b", "0 3 1 1 *", adopt=True)
named("new-c", "c", opts=pulumi.ResourceOptions(aliases=[pulumi.Alias(name="old-c")]))
WorkerCronTrigger("moving", worker=worker("home", space="prod"), cron="0 3 * * *", space="prod")
"""

_KINDS_DEPLOYED = f"""{WORKER}
WorkerCronTrigger("poll", worker=worker("a"), cron="@hourly", grammar="standard")
WorkerCronTrigger("widened", worker=worker("b"), cron="0 9 * * 1")
TimezoneSchedule("report", worker=worker("c"), cron="0 9 * * MON-FRI", timezone="Europe/London")
TimezoneSchedule("theirs", name="live", worker=worker("d"), cron="0 3 * * *", timezone="Asia/Tokyo")
WorkerCronTrigger("follows", worker=worker("f", token="token-of-the-worker"), cron="0 3 * * *")
"""
_KINDS_AFTER = f"""{WORKER}
WorkerCronTrigger("poll", worker=worker("a"), cron="*/5 * * * *", grammar="standard")
WorkerCronTrigger("widened", worker=worker("b"), cron="0 9 * * MON", grammar="standard")
TimezoneSchedule("report", worker=worker("c"), cron="0 9 * * MON-FRI", timezone="America/New_York")
TimezoneSchedule("ours", name="live", worker=worker("d"), cron="0 3 * * *", timezone="Asia/Seoul", adopt=True)
TimezoneSchedule("night", worker=worker("e"), cron="*/45 1 * * *", timezone="Europe/London")
WorkerCronTrigger("follows", worker=worker("f", on_host="g", token="token-of-the-worker"), cron="0 3 * * *")
"""

ODD_NAMES = [
    "nightly",
    "夜間 nettoyage é",
    "<img src=x onerror=alert(1)> <!--",
    "[click](https://evil.example) ![](x) @everyone #1 :tada:",
    "a | b ` c `` **bold** _it_ ~~no~~ $x$ &amp;",
    'line\n# Heading\n\n"quoted\\',
    "\n##[error]owned \x1b[2J\u202e",
    "##vso[task.complete] <{%fg 1%}>",
    "x\n::error::owned",
]
ODD_NAMES_PROGRAM = f"""{WORKER}
class Other(pulumi.dynamic.ResourceProvider):
    def create(self, props):
        return pulumi.dynamic.CreateResult("id", props)
class Thing(pulumi.dynamic.Resource):
    pass
Thing(Other(), "other", {{"cron": "@daily", "worker": 7}})
parent = pulumi.ComponentResource("shop:jobs:Group", "group")
api = worker("api")
for minute, name in enumerate({ODD_NAMES!r}):
    WorkerCronTrigger(name, pulumi.ResourceOptions(parent=parent), worker=api, cron=f"{{minute}} 3 * * *")
"""

SCENARIOS = {
    "rules": Scenario(
        _RULES_DEPLOYED,
        {
            "rules": (_RULES_AFTER, "--show-sames"),
            "no-change": (_RULES_DEPLOYED,),
            "failed": (_RULES_DEPLOYED + '\nWorkerCronTrigger("bad", worker="left", cron="0 9 * * 1-2")',),
            "worker-replaced": (_WORKER_REPLACED,),
            "worker-replaced-in-steps": (_WORKER_REPLACED, "--show-replacement-steps"),
        },
    ),
    "moves": Scenario(_MOVES_DEPLOYED, {"moves": (_MOVES_AFTER, *ALL_STEPS)}),
    "kinds": Scenario(_KINDS_DEPLOYED, {"kinds": (_KINDS_AFTER, *ALL_STEPS)}),
    "odd-names": Scenario("", {"odd-names": (ODD_NAMES_PROGRAM,)}),
    "edits": Scenario(edits.program("before"), {"edits": (edits.program("after"), *ALL_STEPS)}),
}
