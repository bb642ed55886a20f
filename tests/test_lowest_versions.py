"""The lowest version that pyproject.toml allows of each dependency works."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from scripts import sandbox
from tests.host.web.scene import visiting
from tests.support.api import TOKEN, Api
from tests.support.servers import Response
from tests.support.stacks import Stack
from tests.support.webhook import webhook_server

pytestmark = pytest.mark.extended
PROJECT = tomllib.loads((sandbox.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = sorted(PROJECT["optional-dependencies"].keys() - {"dev"})
IMPORT_EVERY_MODULE = """
import importlib, pkgutil, pulumi_takoform
for module in pkgutil.walk_packages(pulumi_takoform.__path__, "pulumi_takoform."):
    if not module.name.endswith((".__main__", ".env")):
        importlib.import_module(module.name)
"""


@pytest.fixture(scope="module")
def lowest(tmp_path_factory):
    """The folder of programs of an environment that has the package, with every extra, on its lowest dependencies."""
    folder, uv = tmp_path_factory.mktemp("lowest"), [Path(sys.executable).with_name("uv"), "--quiet", "--native-tls"]
    subprocess.run([*uv, "venv", "--seed", "--python", sys.executable, folder], check=True)
    install = [*uv, "pip", "install", "--python", folder / "bin" / "python", "--compile-bytecode"]
    extras = [f"--extra={extra}" for extra in EXTRAS]
    subprocess.run([*install, "--resolution=lowest-direct", *extras, "-r", sandbox.ROOT / "pyproject.toml"], check=True)
    subprocess.run([*install, "--no-deps", sandbox.ROOT], check=True)
    return folder / "bin"


def test_with_them_a_trigger_is_deployed_fired_shown_and_alerted(lowest, database_url, service, tmp_path, monkeypatch):
    def run(program, *arguments):
        return subprocess.run([lowest / program, *arguments], env=stack.env, capture_output=True, text=True)

    monkeypatch.delenv("PYTHONPATH")  # It has this checkout, and the tests' stand-in for pip.
    port = sandbox.free_port()
    host = Api(f"http://127.0.0.1:{port}")
    stack = Stack(tmp_path, host.environment, python_bin=lowest)
    environment = stack.env | {"TAKOFORM_DATABASE": database_url, "TAKOFORM_SECRET_KEY": "the-hosts-key-" * 3}
    assert run("python", "-c", IMPORT_EVERY_MODULE).stderr == ""
    with webhook_server() as webhook, host.http:
        serve = [lowest / "takoform-cron", "serve", "--port", port, "--notify", webhook.notify_url]
        with sandbox.server(serve, port, tmp_path / "log", env=environment, cwd=tmp_path):
            stack.apply(f"""
                api = HttpWorker("api", url="{service.url}", handlers=["scheduled"], token="the-workers-token")
                TimezoneSchedule("nightly", worker=api, cron="0 3 29 2 *", timezone="Europe/London")
                """)
            assert run("takoform-cron", "fire", "nightly").returncode == 0
            assert service.requests[0].headers["authorization"] == "Bearer the-workers-token"

            service.respond = lambda request: Response(body={"fault": "No disk."})
            assert "No disk." in run("takoform-cron", "fire", "nightly").stdout
            assert "No disk." in sandbox.wait_for(lambda: webhook.messages)[0]["message"]
            assert "takoform_cron_runs_total" in host.http.get("/metrics").text
            with visiting(host, TOKEN) as browser:
                assert "No disk." in browser.get("/").text
    assert "Traceback" not in (tmp_path / "log").read_text()
