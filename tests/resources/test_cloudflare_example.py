"""examples/cloudflare as it stands, under Cloudflare's own runtime."""

import shutil
import tomllib
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest

from scripts import npm_tools, sandbox
from tests.support.clocks import at
from tests.support.command import takoform_cron
from tests.support.servers import Response
from tests.support.stacks import Stack

pytestmark = pytest.mark.extended

TOKEN, WEBHOOK = "the-workers-cron-token", "http://webhook.invalid/hunter2"
# Every `fetch` of the Worker goes to one address on loopback, so workerd looks up no name.
CONFIG = """
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "internet", external = (address = "{outbound}", http = ())),
    (name = "main", worker = (
      modules = [
        (name = "worker.mjs", esModule = embed "worker.mjs"),
        (name = "cyclic-trigger.mjs", esModule = embed "cyclic-trigger.mjs"),
      ],
      compatibilityDate = "{date}",
      bindings = [{bindings}],
    )),
  ],
  sockets = [(name = "http", address = "127.0.0.1:{port}", http = (), service = "main")],
);
"""
WITH_A_FETCH_AND_LATE_WORK = """
import { withCyclicTrigger } from "./cyclic-trigger.mjs";
export default withCyclicTrigger({
  fetch: () => new Response("the app"),
  scheduled(controller, env, ctx) {
    const report = () => fetch(env.REPORT_WEBHOOK, { method: "PUT", body: controller.cron });
    ctx.waitUntil(scheduler.wait(50).then(() => ctx.waitUntil(scheduler.wait(50).then(report))));
    throw new Error("hunter2");
  },
}, "0 17 * * 6");
"""


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(sandbox.ROOT / "examples" / "cloudflare", tmp_path / "project")


@contextmanager
def under_workerd(project, service, **variables):
    port, log = sandbox.free_port(), project / "workerd.log"
    config = CONFIG.format(
        outbound=service.url.removeprefix("http://"),
        date=tomllib.loads((project / "wrangler.toml").read_text())["compatibility_date"],
        bindings=", ".join(f'(name = "{name}", text = "{text}")' for name, text in variables.items()),
        port=port,
    )
    (project / "config.capnp").write_text(config)
    with sandbox.server([npm_tools.workerd(), "serve", project / "config.capnp"], port, log) as process:
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}", log=log)
        process.kill()  # On a gentler signal, it waits for idle connections.


def trigger(worker, token, method="POST", body="{}"):
    url, headers = f"{worker.url}/.well-known/cyclic-trigger/go", {"Authorization": f"Bearer {token}"}
    return httpx.request(method, url, content=body, headers=headers, trust_env=False).raise_for_status().json()


def test_a_trigger_runs_the_scheduled_handler_and_its_failure_is_a_fault(tmp_path, project, host, service):
    (tmp_path / "token").write_text(TOKEN)
    with under_workerd(project, service, CRON_TOKEN=TOKEN, REPORT_WEBHOOK=WEBHOOK) as worker:
        probed = takoform_cron("probe", worker.url, "--token-file", str(tmp_path / "token"))
        assert (probed.code, len(service.requests)) == (0, 1), probed.out

        stack = Stack(tmp_path, host.environment)
        stack.run("config", "set", "--secret", "cronToken", TOKEN)
        stack.apply(None, "--config", f"url={worker.url}")
        host.clock.set(at("2027-01-08 17:00"))
        [run] = sandbox.wait_for(lambda: host.finished_runs(1))
        assert (run["outcome"], len(service.requests)) == ("accepted", 2)
        assert service.requests[1].body.endswith(b":00.000Z")

        service.respond = lambda request: Response(500)
        run = host.fire("report")
    assert (run["outcome"], run["detail"]) == ("fault", "The scheduled handler failed. See the Worker's log.")
    assert f"{WEBHOOK} answered 500" in worker.log.read_text()


def test_a_handler_that_throws_is_a_fault_once_all_its_work_has_ended(project, service):
    (project / "worker.mjs").write_text(WITH_A_FETCH_AND_LATE_WORK)
    with under_workerd(project, service, CRON_TOKEN=TOKEN, REPORT_WEBHOOK=WEBHOOK) as worker:
        assert httpx.get(worker.url, trust_env=False).text == "the app"
        assert trigger(worker, TOKEN) == {"fault": "The scheduled handler failed. See the Worker's log."}
        assert [request.body for request in service.requests] == [b"0 17 * * 6"]


@pytest.mark.parametrize("variables", [{"CRON_TOKEN": TOKEN}, {}])
def test_no_other_request_runs_it(project, service, variables):
    with under_workerd(project, service, REPORT_WEBHOOK=WEBHOOK, **variables) as worker:
        replies = [trigger(worker, "undefined"), trigger(worker, TOKEN, "PUT"), trigger(worker, TOKEN, body='{"a":1}')]
    assert [list(reply) for reply in replies] == [["fault"]] * 3
    assert service.requests == []
