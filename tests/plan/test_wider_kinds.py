"""Standard and zoned triggers, in a plan from the real Pulumi CLI."""

from tests.plan.plans import check, found

WORKERS = """
def on(name):
    return HttpWorker(name, url="http://127.0.0.1:1", handlers=["scheduled"])
"""
BEFORE = """
WorkerCronTrigger("poll", worker=on("a"), cron="@hourly", grammar="standard")
WorkerCronTrigger("widened", worker=on("b"), cron="0 9 * * 1")
TimezoneSchedule("report", worker=on("c"), cron="0 9 * * MON-FRI", timezone="Europe/London")
TimezoneSchedule("theirs", name="live", worker=on("d"), cron="0 3 * * *", timezone="Asia/Tokyo")
"""
AFTER = """
WorkerCronTrigger("poll", worker=on("a"), cron="*/5 * * * *", grammar="standard")
WorkerCronTrigger("widened", worker=on("b"), cron="0 9 * * MON", grammar="standard")
TimezoneSchedule("report", worker=on("c"), cron="0 9 * * MON-FRI", timezone="America/New_York")
TimezoneSchedule("ours", name="live", worker=on("d"), cron="0 3 * * *", timezone="Asia/Seoul", adopt=True)
TimezoneSchedule("night", worker=on("e"), cron="*/45 1 * * *", timezone="Europe/London")
"""


def test_the_rules_see_grammars_zones_and_what_is_adopted(stack):
    stack.write(WORKERS + BEFORE)
    stack.run("up", "--yes", "--skip-preview")
    report = check(stack.plan(WORKERS + AFTER, "--show-sames", "--show-replacement-steps"), "--deny", "update")
    assert found(report) == {
        *(("denied", name) for name in ("poll", "report", "ours")),
        ("frequency-jump", "poll"),
        ("run-repeated", "report"),
        ("uneven-step", "night"),
        ("clock-change", "night"),
    }
    changes = {change["resource"]: change for change in report["changes"]}
    assert (changes["widened"]["action"], changes["widened"]["replace_reasons"]) == ("replace", ["grammar"])
    assert changes["ours"]["before"]["schedule"] == "At 03:00 every day, Asia/Tokyo time"
