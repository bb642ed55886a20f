"""What the host tells Prometheus and its log, and the alerts that are shipped for it."""

import re
import subprocess

import pytest

from scripts.promtool import promtool
from scripts.sandbox import ROOT, wait_for
from tests.support.clocks import at
from tests.support.hosts import host_in_thread

EXAMPLE = ROOT / "examples" / "prometheus"


@pytest.mark.slow
def test_a_failing_trigger_is_named_in_the_log_and_by_every_replica(database_url, caplog):
    with host_in_thread(database_url) as host:
        worker = host.add_worker("api", space="prod")
        missed = host.add_trigger("digest", worker, space="prod")
        host.add_trigger("healthy", worker, "0 3 1 1 *", "prod")
        host.clock.set(at("2027-01-05 03:15"))
        [line] = wait_for(lambda: [r.fields for r in caplog.records if r.message == "run not accepted"])
    assert (line["trigger"], line["space"], line["outcome"]) == ("digest", "prod", "missed")
    with host_in_thread(database_url, host.clock) as host:
        metrics = host.http.get("/metrics").text
        assert [line for line in metrics.splitlines() if re.match(r"takoform_cron_\w*failing", line)] == [
            "takoform_cron_failing_triggers 1.0",
            'takoform_cron_trigger_failing{space="prod",trigger="digest"} 1.0',
        ]
        for name in re.findall(r"takoform_cron_\w+", (EXAMPLE / "alerts.yml").read_text()):
            assert re.search(rf"^{name}[ {{]", metrics, re.MULTILINE), name
        host.delete(missed).raise_for_status()
        assert "digest" not in host.http.get("/metrics").text


@pytest.mark.slow
def test_the_shipped_alerts_fire_when_they_should():
    program = promtool() or pytest.skip("Put promtool on PATH: there is no apt here to fetch it.")
    done = subprocess.run([program, "test", "rules", "alerts.test.yml"], cwd=EXAMPLE, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
