"""What the real host records when a server stops abruptly, work hangs for days, or a service is of another kind."""

import os
import signal

import httpx
import pytest

from cyclic_trigger import Fault, Receiver
from scripts.sandbox import wait_for
from tests.receiver.harness import GO, STOPPED, add_job, failing, fire, move_clock, serving_jobs, stop_gently
from tests.receiver.jobs import TIME_LIMIT, Job
from tests.support.clocks import at
from tests.support.receivers import through

pytestmark = pytest.mark.slow


def start(host, server, job, **worker):
    add_job(host, "job", server, job, **worker)
    fire(host, "job")
    wait_for(lambda: job.count("started"))


def result(host):
    [run] = wait_for(lambda: host.finished_runs(1))
    return run["outcome"], run["detail"]


@pytest.mark.parametrize(("way", "number"), [("plain", "SIGINT"), ("plain", "SIGQUIT"), ("async", "SIGQUIT")])
def test_work_that_gunicorn_cuts_short_is_a_fault(host, tmp_path, way, number):
    with serving_jobs("gunicorn", tmp_path) as server:
        start(host, server, Job(tmp_path, "ends", way))
        server.process.send_signal(signal.Signals[number])
        assert result(host) == ("fault", STOPPED)
        server.process.wait(60)


def test_work_in_a_call_that_outlasts_gunicorns_time_out_is_a_fault(host, tmp_path):
    with serving_jobs("gunicorn", tmp_path, "--timeout", 2) as server:
        start(host, server, Job(tmp_path, "hangs", "plain"))
        assert result(host) == ("fault", STOPPED)


@pytest.mark.parametrize(
    ("kind", "way", "options", "stops_itself"),
    [
        ("uvicorn", "background", ["--workers", 2], False),
        ("uvicorn", "async-background", ["--lifespan", "off"], False),
        ("uvicorn", "async-background", ["--limit-max-requests", 1], True),
        ("gunicorn", "background", ["--max-requests", 1], True),
    ],
)
def test_a_gentle_stop_waits_for_background_work_and_its_report(host, tmp_path, kind, way, options, stops_itself):
    job = Job(tmp_path, "ends", way)
    with serving_jobs(kind, tmp_path, *options, REPORT_TO=host.url) as server:
        start(host, server, job)
        if not stops_itself:
            stop_gently(server)
        waiting = {"uvicorn": "Waiting for background tasks", "gunicorn": "Worker exiting"}[kind]
        wait_for(lambda: waiting in server.log.read_text())
        job.open_gate()
        assert (result(host)[0], job.count("finished")) == ("accepted", 1)
        if kind == "uvicorn":
            server.process.wait(60)


@pytest.mark.parametrize(
    ("kind", "options"),
    [("uvicorn", ["--timeout-graceful-shutdown", 1]), ("gunicorn", ["--max-requests", 1, "--timeout", 3])],
)
def test_a_stop_that_waits_no_longer_logs_and_reports_the_loss(host, tmp_path, kind, options):
    with serving_jobs(kind, tmp_path, *options, REPORT_TO=host.url) as server:
        start(host, server, Job(tmp_path, "hangs", "background"))
        if kind == "uvicorn":
            wait_for(lambda: host.runs()[0]["detail"])  # The loss is reported only once, so the host needs the ticket.
            stop_gently(server)
        assert result(host) == ("fault", STOPPED)
        assert STOPPED in server.log.read_text()


def test_work_that_hangs_on_day_1_is_still_failing_on_days_2_and_3(host, tmp_path):
    with serving_jobs("uvicorn", tmp_path) as server:
        add_job(host, "job", server, Job(tmp_path, "hangs", "plain"), timeoutSeconds=3)
        for day in (1, 2, 3):
            host.clock.set(at(f"2027-01-0{4 + day} 03:00"))
            runs = wait_for(lambda day=day: host.finished_runs(day))
            assert (runs[0]["outcome"], failing(host)) == ("failed" if day == 1 else "skipped", {"job"})


def test_hung_work_holds_back_matches_past_its_time_limit_and_until_it_is_killed(host, tmp_path):
    job, match = Job(tmp_path, "hangs", "background"), at("2027-01-05 03:00")
    with serving_jobs("gunicorn", tmp_path, "--workers", 4, REPORT_TO=host.url) as server:
        add_job(host, "job", server, job)
        host.clock.set(match)
        wait_for(lambda: host.runs() and host.runs()[0]["detail"])
        move_clock(host, match + TIME_LIMIT + 60, beating=["job"])
        assert result(host)[0] == "failed"

        host.set_cron(host.triggers()["job"][2], "* * * * *")
        move_clock(host, match + TIME_LIMIT + 120, beating=["job"])
        runs = wait_for(lambda: host.finished_runs(2))
        assert [run["outcome"] for run in runs] == ["failed", "failed"]
        assert "No call was made" in runs[0]["detail"]
        assert failing(host) == {"job"}

        [process_id] = job.process_ids()
        os.kill(process_id, signal.SIGKILL)
        wait_for(lambda: not job.copies_running())
        for minute in range(1, 6):
            host.clock.set(match + TIME_LIMIT + 120 + 60 * minute)
            wait_for(lambda minute=minute: len(host.runs()) == 2 + minute)
            if host.runs()[0]["outcome"] == "running":
                break
        assert minute >= 3
        wait_for(lambda: job.count("started") == 2)
    assert not job.count("overlapped")


def test_background_work_with_no_report_is_accepted_and_the_detail_says_so(host, tmp_path):
    with serving_jobs("uvicorn", tmp_path) as server:
        start(host, server, Job(tmp_path, "hangs", "background"))
        outcome, detail = result(host)
    assert (outcome, "background" in detail) == ("accepted", True)


def test_a_run_that_is_throttled_by_another_callers_failed_work_is_a_fault(host, service):
    def work():
        raise Fault("The disk is full.")

    service.respond = through(Receiver(work, clock=lambda: 0))
    host.add_trigger("job", host.add_worker("job.w", service.url))
    httpx.post(service.url + GO, content=b"{}", trust_env=False)
    run = host.fire("job")
    assert run["outcome"] == "fault"
    assert run["detail"] == "The disk is full."
    assert failing(host) == {"job"}


def test_a_plain_service_is_accepted(host, service):
    host.add_trigger("plain", host.add_worker("plain.w", service.url))
    run = host.fire("plain")
    assert run["outcome"] == "accepted"
    assert run["detail"] == ""
    assert failing(host) == set()
