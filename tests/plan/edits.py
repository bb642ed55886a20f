"""Edits that people make to a program, each labelled harmful or harmless. The labels are model-labelled.

A label says what the edit does to the job if it is applied at noon UTC on a Wednesday, given what its author meant. It
does not say what the check finds. Where the two differ, `limit` has the words with which docs/reference/plan-check.md
explains why.

All the edits share one preview. Each has workers and URLs of its own, and its resources are called "EDIT.NAME".
"""

from typing import NamedTuple

HELPERS = """
workers = {}
def worker(name="api", path=None, **more):
    if (edit, name) not in workers:
        url = {"url": f"{SERVICE}/{edit}/{path or name}", "handlers": ["scheduled"]}
        more |= {"name": f"{edit}-{more.pop('on_host')}"} if "on_host" in more else {}
        workers[edit, name] = HttpWorker(f"{edit}.{name}", **({} if "versions" in more else url) | more)
    return workers[edit, name]
def endpoint(name="api", path="job", **more):
    if (edit, name) not in workers:
        url = pulumi.Output.concat(f"{SERVICE}/{edit}/", path)
        workers[edit, name] = HttpEndpoint(f"{edit}.{name}", url=url, **more)
    return workers[edit, name]
def version(path, weight):
    return WorkerVersion(f"{SERVICE}/{edit}/{path}", ["scheduled"], weight)
def closed(cron, name="job", on=None, on_host=None, kind=WorkerCronTrigger, **more):
    kind(f"{edit}.{name}", worker=on or worker(), cron=cron, name=on_host and f"{edit}-{on_host}", **more)
def standard(cron, *others, **more):
    closed(cron, *others, grammar="standard", **more)
def zoned(cron, zone, *others, **more):
    closed(cron, *others, kind=TimezoneSchedule, timezone=zone, **more)
def in_component():
    return pulumi.ResourceOptions(parent=pulumi.ComponentResource("shop:jobs:Group", f"{edit}.group"))
def was_named(name):
    return pulumi.ResourceOptions(aliases=[pulumi.Alias(name=f"{edit}.{name}")])
def was_a(kind):
    return pulumi.ResourceOptions(aliases=[pulumi.Alias(type_=f"pulumi-python:dynamic/takoform:{kind}")])
"""

LOOKS_DELIBERATE = "A slip that keeps the rate"
LOOKS_LIKE_A_SLIP = "A large change that you mean"
IS_A_DELETE = "A merge"
HIDDEN_TENANTS = "Workers that differ only in a secret"
HIDDEN_QUERY = "A slip in a value of a query, or in a body"
HIDDEN_COPY = "A copy of an endpoint"


class Edit(NamedTuple):
    harmful: bool
    before: str
    after: str
    rules: set[str]
    """What `--strict --deny delete,repoint` finds, notes included."""
    limit: str | None


def harmful(before, after, *rules, limit=None):
    return Edit(True, before, after, set(rules), limit)


def harmless(before, after, *rules, limit=None):
    return Edit(False, before, after, set(rules), limit)


DAILY, MONTHLY, MONDAYS = 'closed("0 3 * * *")', 'closed("0 6 1 * *")', 'closed("0 9 * * 1")'
HOURLY, WEEKDAYS = 'standard("0 * * * *")', 'standard("0 9 * * 1-5")'
LONDON = 'zoned("0 9 * * *", "Europe/London")'
NEW_YORK = 'zoned("0 2 * * *", "America/New_York")'
BUSY_ROUTE = 'endpoint(); standard("1/15 * * * *", "poll")'
WITH_TOKEN = f'worker(token="first-token-of-the-job"); {DAILY}'
WITH_HEADERS = f'worker(headers={{"X-Api-Key": "key-of-the-job", "X-Tenant": "north-east"}}); {DAILY}'
FOR_A_TENANT = f'worker(headers={{"X-Tenant": "north-east"}}); {DAILY}'
PAUSED = 'closed("0 3 * * *", paused=True)'
ROUTE, WITH_KEY = f"endpoint(); {DAILY}", f'endpoint(path="job?key=first-key"); {DAILY}'
WITH_QUERY, WITH_BODY = f'endpoint(path="job?task=mail"); {DAILY}', f'endpoint(body={{"task": "mail"}}); {DAILY}'

SLIPS_OF_ONE_FIELD = {
    "monthly-to-daily": harmful(MONTHLY, 'closed("0 6 * * *")', "frequency-jump"),
    "monthly-to-yearly": harmful(MONTHLY, 'closed("0 6 1 1 *")', "frequency-drop"),
    "weekly-to-daily": harmful(MONDAYS, 'closed("0 9 * * *")', "frequency-jump"),
    "daily-to-monthly": harmful(DAILY, 'closed("0 3 1 * *")', "frequency-drop"),
    "five-minutes-to-daily": harmful('standard("*/5 * * * *")', 'standard("0 5 * * *")', "frequency-drop"),
    "hourly-to-every-minute": harmful(HOURLY, 'standard("* * * * *")', "frequency-jump"),
    "star-for-the-minute": harmful('standard("0 3 * * *")', 'standard("* 3 * * *")', "frequency-jump"),
    "star-before-a-step": harmful('standard("0 */6 * * *")', 'standard("* */6 * * *")', "frequency-jump"),
    "star-in-a-new-job": harmful("", 'standard("* */4 * * *")', "frequency-jump"),
    "star-before-a-list": harmful("", 'standard("* 6,18 * * *")', "frequency-jump"),
    "step-left-out": harmful('standard("*/10 * * * *")', 'standard("10 * * * *")', "frequency-drop"),
    "step-in-the-hour": harmful('standard("*/15 * * * *")', 'standard("0 */12 * * *")', "frequency-drop"),
    "every-45-minutes": harmful(HOURLY, 'standard("*/45 * * * *")', "uneven-step"),
    "first-monday": harmful(MONDAYS, 'closed("0 9 1 * 1")', "day-or-weekday"),
    "month-end-as-31": harmful('closed("0 6 28 * *")', 'closed("0 6 31 * *")', "skips-months"),
    "billed-twice-today": harmful(DAILY, 'closed("0 23 * * *")', "run-repeated"),
    "not-paid-this-month": harmful('closed("0 6 25 * *")', 'closed("0 6 5 * *")', "run-skipped"),
    "minute-and-hour-swapped": harmful('closed("5 3 * * *")', 'closed("3 5 * * *")', limit=LOOKS_DELIBERATE),
    "weekday-in-the-day-field": harmful(MONDAYS, 'closed("0 9 1 * *")', limit=LOOKS_DELIBERATE),
    "sunday-taken-for-1": harmful('closed("0 9 * * 2")', MONDAYS, limit=LOOKS_DELIBERATE),
}
RETIMINGS = {
    "off-the-hour": harmless(DAILY, 'closed("17 3 * * *")'),
    "an-hour-later": harmless(DAILY, 'closed("0 4 * * *")'),
    "a-day-later": harmless(MONTHLY, 'closed("0 6 2 * *")'),
    "twice-an-hour": harmless(HOURLY, 'standard("*/30 * * * *")'),
    "every-other-hour": harmless(HOURLY, 'standard("0 */2 * * *")'),
    "saturdays-too": harmless(WEEKDAYS, 'standard("0 9 * * 1-6")'),
    "weekdays-by-name": harmless(WEEKDAYS, 'standard("0 9 * * MON-FRI")'),
    "as-a-macro": harmless(HOURLY, 'standard("@hourly")'),
    "old-warning-untouched": harmless(NEW_YORK, NEW_YORK, "clock-change"),
    "old-warning-retimed": harmless('closed("0 6 31 * *")', 'closed("5 6 31 * *")', "skips-months"),
    "old-warning-made-worse": harmful('standard("*/45 * * * *")', 'standard("*/25 * * * *")', "uneven-step"),
    "every-minute-by-day": harmless("", 'standard("* 9-17 * * *")'),
    "hourly-on-purpose": harmless('standard("0 3 * * *")', HOURLY, "frequency-jump", limit=LOOKS_LIKE_A_SLIP),
}
RENAMES = {
    "trigger-with-an-alias": harmless(DAILY, 'closed("0 3 * * *", "nightly", opts=was_named("job"))'),
    "trigger-loses-its-history": harmful(DAILY, 'closed("0 3 * * *", "nightly")', "denied", "renamed"),
    "trigger-into-a-component": harmful(DAILY, 'closed("0 3 * * *", opts=in_component())', "denied", "renamed"),
    "job-and-endpoint-renamed": harmful(
        WITH_KEY, 'closed("0 3 * * *", "nightly", endpoint("shop", "job?key=first-key"))', "denied", "renamed"
    ),
    "trigger-meets-its-own-name": harmful(  # On a worker resource, the preview itself would fail.
        'closed("0 3 * * *", on=worker().name, on_host="job")',
        'closed("0 3 * * *", "nightly", on=worker().name, on_host="job")',
        "denied",
        "name-taken",
        "renamed",
    ),
    "trigger-on-the-host": harmless(DAILY, 'closed("0 3 * * *", on_host="nightly")'),
    "worker-with-an-alias": harmless(DAILY, 'closed("0 3 * * *", on=worker("shop", "api", opts=was_named("api")))'),
    "worker-with-no-alias": harmless(DAILY, 'closed("0 3 * * *", on=worker("shop", "api"))'),
    "worker-on-the-host": harmless(DAILY, f'worker(on_host="shop"); {DAILY}'),
    "worker-and-a-slip": harmful(MONTHLY, 'worker(on_host="shop"); closed("0 6 * * *")', "frequency-jump"),
    "worker-and-a-lost-trigger": harmful(
        f'{DAILY}; standard("*/5 9-17 * * *", "poll")', f'worker(on_host="shop"); {DAILY}', "denied", "frequency-drop"
    ),
}
MOVES = {
    "to-another-service": harmful(
        f'worker("mail"); {DAILY}', 'worker(); closed("0 3 * * *", on=worker("mail"))', "denied"
    ),
    "to-a-new-service": harmful(DAILY, 'closed("0 3 * * *", on=worker("mail"))', "denied"),
    "to-a-secret-url": harmful(
        DAILY, 'closed("0 3 * * *", on=worker("mail", url=pulumi.Output.secret(f"{SERVICE}/{edit}")))', "denied"
    ),
    "onto-the-payroll": harmful(
        f'{DAILY}; closed("0 6 1 * *", "pay", worker("payroll"))',
        'worker(); closed("0 3 * * *", on=worker("payroll")); closed("0 6 1 * *", "pay", worker("payroll"))',
        "denied",
        "frequency-jump",
    ),
    "two-workers-into-one": harmless(
        f'{DAILY}; closed("0 6 1 * *", "pay", worker("twin", "api"))',
        'closed("0 3 * * *", on=worker("twin", "api")); closed("0 6 1 * *", "pay", worker("twin", "api"))',
    ),
    "to-another-space": harmless(DAILY, 'closed("0 3 * * *", on=worker(space="prod"), space="prod")'),
    "url-of-staging": harmful(DAILY, f'worker(path="staging"); {DAILY}', "denied"),
    "url-gains-a-slash": harmless(DAILY, f'worker(path="api/"); {DAILY}'),
    "url-moves-on-purpose": harmless(DAILY, f'worker(path="v2"); {DAILY}', "denied", limit=LOOKS_LIKE_A_SLIP),
    "canary-takes-over": harmless(
        f'worker(versions=[version("api", 9000), version("canary", 1000)]); {DAILY}', f'worker(path="canary"); {DAILY}'
    ),
}
SPLITS_AND_MERGES = {
    "split-by-time": harmless('standard("0 6,18 * * *")', 'standard("0 6 * * *"); standard("0 18 * * *", "evening")'),
    "split-by-weekday": harmless(
        WEEKDAYS, MONDAYS + '; [closed(f"0 9 * * {day}", f"day-{day}") for day in (2, 3, 4, 5)]'
    ),
    "split-off-the-night": harmless(
        'standard("*/5 * * * *")', 'standard("*/5 0-1 * * *"); standard("*/5 2-23 * * *", "day")'
    ),
    "split-with-an-overlap": harmful(
        HOURLY, 'standard("0 0-12 * * *"); standard("0 12-23 * * *", "late")', "duplicate"
    ),
    "split-left-half-done": harmful(WEEKDAYS, MONDAYS, "frequency-drop"),
    "merge-of-weekdays": harmless(
        MONDAYS + '; [closed(f"0 9 * * {day}", f"day-{day}") for day in (2, 3, 4, 5)]',
        WEEKDAYS,
        "denied",
        limit=IS_A_DELETE,
    ),
    "merge-leaves-the-old-one": harmful(
        f'{MONDAYS}; closed("0 9 * * 2", "tuesday")',
        'standard("0 9 * * 1,2"); closed("0 9 * * 2", "tuesday")',
        "duplicate",
    ),
    "merge-multiplies": harmful(
        'standard("0 6 * * *"); standard("30 18 * * *", "evening")', 'standard("0,30 6,18 * * *")', "denied"
    ),
}
CLASSES_ZONES_AND_GRAMMARS = {
    "gains-a-zone": harmless(DAILY, 'zoned("0 3 * * *", "Europe/London", opts=was_a("WorkerCronTrigger"))'),
    "loses-its-zone": harmless(LONDON, 'closed("0 9 * * *", opts=was_a("TimezoneSchedule"))'),
    "class-with-no-alias": harmful(DAILY, 'zoned("0 3 * * *", "Europe/London")', "denied"),
    "class-and-a-slip": harmful(
        MONTHLY, 'zoned("0 6 * * *", "Europe/London", opts=was_a("WorkerCronTrigger"))', "frequency-jump"
    ),
    "zone-with-the-same-clock": harmless(LONDON, 'zoned("0 9 * * *", "Europe/Lisbon")'),
    "zone-runs-it-again": harmful(LONDON, 'zoned("0 9 * * *", "America/New_York")', "run-repeated"),
    "into-the-clock-change": harmful(LONDON, 'zoned("30 1 * * *", "Europe/London")', "clock-change"),
    "wider-grammar": harmless(DAILY, 'standard("0 3 * * *")'),
    "narrower-grammar": harmless('standard("0 3 * * *")', DAILY),
    "grammar-and-a-slip": harmful(DAILY, 'standard("3 * * * *")', "frequency-jump"),
}
PAUSES = {
    "parked-on-february-30": harmful(DAILY, 'closed("0 3 30 2 *")', "never-fires", "frequency-drop"),
    "parked-on-new-year": harmful(DAILY, 'closed("0 3 1 1 *")', "frequency-drop"),
    "commented-out": harmful(DAILY, "worker()", "denied"),
    "parked-no-more": harmless('closed("0 3 30 2 *")', DAILY),
    "declared-paused": harmful(DAILY, PAUSED, "frequency-drop"),
    "rare-trigger-paused": harmful(
        f'{DAILY}; closed("0 6 1 * *", "pay")', f'{DAILY}; closed("0 6 1 * *", "pay", paused=True)', "frequency-drop"
    ),
    "paused-no-more": harmless(PAUSED, DAILY),
    "made-paused": harmless("", PAUSED),
    "paused-copy": harmless(DAILY, f'{DAILY}; closed("0 3 * * *", "copy", paused=True)'),
    "retimed-while-paused": harmless(PAUSED, 'closed("0 23 1 * *", paused=True)'),
}
SECRETS_AND_SETTINGS = {
    "token-removed": harmful(WITH_TOKEN, DAILY, "secret-removed"),
    "token-left-behind": harmful(WITH_TOKEN, 'closed("0 3 * * *", on=worker("shop", "api"))', "secret-removed"),
    "token-rotated": harmless(WITH_TOKEN, WITH_TOKEN.replace("first", "second")),
    "token-added": harmless(DAILY, WITH_TOKEN),
    "headers-removed": harmful(WITH_HEADERS, DAILY, "secret-removed"),
    "one-header-removed": harmful(
        WITH_HEADERS, f'worker(headers={{"X-Tenant": "north-east"}}); {DAILY}', "secret-removed"
    ),
    "header-rotated": harmless(WITH_HEADERS, WITH_HEADERS.replace("key-of", "next-key-of")),
    "header-added": harmless(WITH_HEADERS, WITH_HEADERS.replace("{", '{"X-Trace": "trace-of-the-job", ')),
    "longer-time-out": harmless(DAILY, f"worker(timeout_seconds=900); {DAILY}"),
}
COPIES = {
    "first-job": harmless("", 'standard("*/5 * * * *")'),
    "copy-keeps-the-url": harmful(DAILY, f'{DAILY}; closed("0 3 * * *", "copy", worker("twin", "api"))', "duplicate"),
    "copy-with-its-own-url": harmless(DAILY, f'{DAILY}; closed("0 3 * * *", "copy", worker("mail"))'),
    "copy-keeps-the-worker": harmful(MONTHLY, f'{MONTHLY}; closed("0 3 * * *", "copy")', "frequency-jump"),
    "copy-for-a-tenant": harmless(
        FOR_A_TENANT,
        f'{FOR_A_TENANT}; closed("0 3 * * *", "copy", worker("south", "api", headers={{"X-Tenant": "south-west"}}))',
        "duplicate",
        limit=HIDDEN_TENANTS,
    ),
}
ENDPOINTS = {
    "route-of-staging": harmful(WITH_KEY, WITH_KEY.replace("job?", "staging?"), "denied"),
    "route-gains-a-slash": harmful(ROUTE, f'endpoint(path="job/"); {DAILY}', "denied"),
    "method-left-out": harmful(f'endpoint(method="GET"); {DAILY}', ROUTE, "denied"),
    "base-url-as-a-route": harmful(DAILY, f'endpoint(path="api"); {DAILY}', "denied"),
    "endpoint-renamed": harmless(WITH_QUERY, 'closed("0 3 * * *", on=endpoint("shop", "job?task=mail"))'),
    "key-rotated": harmless(WITH_KEY, WITH_KEY.replace("first", "second")),
    "query-removed": harmful(WITH_KEY, ROUTE, "denied", "secret-removed"),
    "query-mistyped": harmful(WITH_QUERY, WITH_QUERY.replace("mail", "mial"), limit=HIDDEN_QUERY),
    "query-name-changed": harmful(
        WITH_QUERY.replace("task=mail", "withActivate=true"),
        WITH_QUERY.replace("task=mail", "withDeallocate=true"),
        "denied",
    ),
    "query-reordered": harmless(WITH_KEY.replace("?", "?task=mail&"), WITH_QUERY.replace("?", "?key=second-key&")),
    "bare-key-rotated": harmless(
        WITH_KEY.replace("key=first-key", "first-key&Zmlyc3Qta2V5IQ=="),
        WITH_KEY.replace("key=first-key", "second-key&c2Vjb25kLWtleSE="),
    ),
    "payroll-beside-a-poll": harmful(
        f"{BUSY_ROUTE}; {MONTHLY}", f'{BUSY_ROUTE}; closed("0 6 * * *")', "frequency-jump"
    ),
    "digest-beside-a-poll": harmful(f"{BUSY_ROUTE}; {DAILY}", f'{BUSY_ROUTE}; closed("0 3 1 * *")', "frequency-drop"),
    "split-beside-a-poll": harmless(
        f"{BUSY_ROUTE}; {WEEKDAYS}", f'{BUSY_ROUTE}; standard("0 9 * * 1"); standard("0 9 * * 2-5", "rest")'
    ),
    "body-removed": harmful(WITH_BODY, ROUTE, "secret-removed"),
    "retries-added": harmless(ROUTE, f'endpoint(retry_for="2h"); {DAILY}'),
    "copy-keeps-the-route": harmful(ROUTE, f'{ROUTE}; closed("0 3 * * *", "copy", endpoint("twin"))', "duplicate"),
    "copy-with-another-method": harmless(
        ROUTE, f'{ROUTE}; closed("0 3 * * *", "copy", endpoint("twin", method="PUT"))'
    ),
    "copy-with-another-query": harmless(
        WITH_QUERY, f'{WITH_QUERY}; closed("0 3 * * *", "copy", endpoint("twin", "job?task=bills"))'
    ),
    "copy-with-another-body": harmless(
        WITH_BODY, f'{WITH_BODY}; closed("0 3 * * *", "copy", endpoint("twin", body={{"task": "bills"}}))'
    ),
    "copy-keeps-the-query": harmful(
        WITH_QUERY, f'{WITH_QUERY}; closed("0 3 * * *", "copy", endpoint("twin", "job?task=mail"))', limit=HIDDEN_COPY
    ),
}
EDITS = (
    SLIPS_OF_ONE_FIELD
    | RETIMINGS
    | RENAMES
    | MOVES
    | SPLITS_AND_MERGES
    | CLASSES_ZONES_AND_GRAMMARS
    | PAUSES
    | SECRETS_AND_SETTINGS
    | COPIES
    | ENDPOINTS
)


def program(side):
    """The program with every edit's "before", or with every edit's "after"."""
    return HELPERS + "".join(f"edit = {name!r}\n{getattr(edit, side)}\n" for name, edit in EDITS.items())
