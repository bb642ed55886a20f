"""Firing by a zone's clock, and by the same rules on every replica."""

import shutil
from pathlib import Path

import pytest
import tzdata
from sqlalchemy import update

from pulumi_takoform.host.store.db.schema import schedules
from scripts.sandbox import wait_for
from tests.support.api import CALENDAR
from tests.support.clocks import MONDAY_NOON, at
from tests.support.hosts import Fleet


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("day", "fixed", "half_hourly"),
    [
        ("2027-03-28", ["01:00"], ["00:30", "01:30", "02:30"]),  # London skips from 01:00 to 02:00, at 01:00 UTC.
        ("2027-10-31", ["00:15", "00:30"], ["00:30", "01:30", "02:30"]),  # It repeats that hour, from 01:00 UTC.
    ],
)
async def test_the_host_fires_through_a_clock_change(rig, day, fixed, half_hourly):
    rig.clock.advance_to(f"{day} 00:00")
    await rig.add("fixed", "15,30 1 * * *", zone="Europe/London")
    await rig.add("hourly", "30 * * * *", zone="Europe/London")
    rig.start()
    for _ in range(12):
        rig.clock.advance(15 * 60)
        await rig.step()
    for name, times in (("fixed", fixed), ("hourly", half_hourly)):
        assert [when for called, when in rig.calls if called == name] == [at(f"{day} {time}") for time in times]
    assert set(await rig.outcomes()) == {"accepted"}


@pytest.mark.anyio
async def test_the_host_fires_on_a_calendar_day(rig):
    await rig.add("payroll", "0 18 LW * *", form=CALENDAR, zone="Europe/Paris")
    rig.start()
    for day in ("01-28", "01-29", "01-31", "02-26"):
        await rig.step_at(f"2027-{day} 17:00")
    assert rig.calls == [("payroll", at("2027-01-29 17:00")), ("payroll", at("2027-02-26 17:00"))]


@pytest.mark.anyio
async def test_a_change_of_zone_applies_to_later_matches(rig):
    await rig.add("t", "0 9 * * *", zone="Europe/London")
    await rig.edit("t", "0 9 * * *", zone="America/New_York")
    rig.start()
    for time in ("04 14:00", "05 09:00"):
        await rig.step_at(f"2027-01-{time}")
    assert rig.calls == [("t", at("2027-01-04 14:00"))]


@pytest.mark.anyio
@pytest.mark.parametrize("damage", [{"zone": "Atlantis/Capital", "zone_rules": "1999a"}, {"cron": "at dawn"}])
async def test_a_schedule_that_cannot_be_read_fails_alone_and_can_be_mended(rig, damage):
    await rig.add("damaged", "0 9 * * *", zone="Europe/London")
    await rig.database.write(lambda connection: connection.execute(update(schedules).values(damage)))
    await rig.add("sound", "0 9 * * *")
    rig.start()
    await rig.step_at("2027-01-05 09:00")
    assert (rig.calls, await rig.failing()) == ([("sound", at("2027-01-05 09:00"))], {"damaged": "failed"})
    await rig.edit("damaged", "0 11 * * *", zone="Europe/Paris")
    await rig.step_at("2027-01-05 10:00")
    assert await rig.failing() == {}


@pytest.mark.slow
def test_replicas_go_by_the_newest_rules_that_a_living_one_has(database_url, tmp_path, service):
    newer = tmp_path / "newer" / "tzdata"  # A release in which London has moved to Paris time.
    shutil.copytree(Path(tzdata.__file__).parent, newer)
    shutil.copy(newer / "zoneinfo/Europe/Paris", newer / "zoneinfo/Europe/London")
    (newer / "__init__.py").write_text('IANA_VERSION = "2999a"')
    fleet = Fleet(database_url, tmp_path, MONDAY_NOON)

    def planned():
        return {found["observed"].get("nextMatchAt") for found in old.resources()} - {None}

    with fleet.replica() as old:
        worker = old.add_worker("api", service.url)
        old.add_trigger("before", worker, "0 9 * * *", zone="Europe/London")
        assert planned() == {"2027-01-05T09:00:00Z"}
        with fleet.replica(PYTHONPATH=str(newer.parent)):
            old.add_trigger("after", worker, "0 9 * * *", zone="Europe/London")
            wait_for(lambda: planned() == {"2027-01-05T08:00:00Z"})
            fleet.set_clock(at("2027-01-05 08:00"))
            assert {run["outcome"] for run in wait_for(lambda: old.finished_runs(2))} == {"accepted"}
            assert planned() == {"2027-01-06T08:00:00Z"}
            assert '"runs recorded"' not in old.log.read_text()
        wait_for(lambda: planned() == {"2027-01-05T09:00:00Z"})
