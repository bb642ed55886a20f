"""TimezoneSchedule 0.2.0, which alone has calendar days."""

import pytest

from tests.support.api import CALENDAR, STANDARD, TRIGGER, ZONED, trigger_spec

CALENDAR_DAYS = ["0 18 L * *", "0 18 LW * *", "0 18 * * 5L", "0 18 * * 1#2"]


@pytest.mark.parametrize("form", [TRIGGER, STANDARD, ZONED])
def test_the_other_forms_refuse_calendar_days(host, form):
    worker, zone = host.add_worker("api"), "UTC" if form == ZONED else None
    uid = host.add_trigger("old", worker, form=form, zone=zone)
    for cron in CALENDAR_DAYS:
        assert host.post(form, "new", trigger_spec(worker, cron, zone)).json()["code"] == "invalid_spec"
        assert host.put(uid, trigger_spec(worker, cron, zone)).json()["code"] == "invalid_spec"


def test_it_takes_calendar_days_and_other_crons_in_place(host):
    uid = host.add_trigger("report", host.add_worker("api"), form=CALENDAR, zone="Europe/London")
    for cron in [*CALENDAR_DAYS, "0 9 * * 1-5"]:
        host.set_cron(uid, cron)
        observed = host.get(uid)["observed"]
        assert observed["cron"] == cron
        assert observed["scheduleReady"]


@pytest.mark.parametrize(
    ("cron", "portable"),
    [("0 18 l * *", "0 18 L * *"), ("0 18 * * FRIL", "0 18 * * 5L"), ("00 18 * * 7#1", "0 18 * * 0#1")],
)
def test_it_takes_only_the_portable_form(host, cron, portable):
    refusal = host.post(CALENDAR, "report", trigger_spec(host.add_worker("api"), cron, "UTC"))
    assert refusal.status_code == 422
    assert f'Write "{portable}"' in refusal.json()["detail"]
