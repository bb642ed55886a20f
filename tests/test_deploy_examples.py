"""The files in examples/deploy/. No container engine is used: each is linted, and its own commands are run."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from pulumi_takoform.form.specs import DEFAULT_TIMEOUT_SECONDS
from scripts import sandbox, systemd
from tests.support.api import TOKEN, Api
from tests.support.settings import put_settings

pytestmark = pytest.mark.slow
DEPLOY = sandbox.ROOT / "examples" / "deploy"
BIN = Path(sys.executable).parent
UNIT = (DEPLOY / "takoform-cron.service").read_text()
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["host"]
POD = next(yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text()))["spec"]["template"]["spec"]
[CONTAINER] = POD["containers"]
LINTERS = {  # For each file: its linter, and an edit that the linter must refuse.
    "Dockerfile": (["hadolint"], ("USER 10001:10001", "USER root")),
    "compose.yaml": (["check-jsonschema", "--builtin-schema=vendor.compose-spec"], ("stop_grace", "stop_grase")),
    "kubernetes.yaml": (["kubernetes-validate", "--strict"], ("readinessProbe", "readynessProbe")),
}


def instructions(name):
    """The arguments of each of the Dockerfile's instructions of one kind."""
    return re.findall(f"^{name} (.*)", (DEPLOY / "Dockerfile").read_text().replace("\\\n", ""), re.MULTILINE)


def secrets_at(variables, mount, folder, database_url):
    """Write the secrets that the manual makes, and return `variables` with `folder` in place of their mount."""
    for name, secret in {"database": database_url, "token": TOKEN, "secret-key": "a-key-" * 6}.items():
        (folder / name).write_text(f"{secret}\n")
    return {name: value.replace(mount, str(folder)) for name, value in variables.items()}


@contextmanager
def started(command, variables, folder):
    """Run a host on loopback and a free port, and check that SIGTERM ends it cleanly."""
    port = sandbox.free_port()
    environment = sandbox.clean_environment() | variables | {"TAKOFORM_BIND": "127.0.0.1", "TAKOFORM_PORT": str(port)}
    host = Api(f"http://127.0.0.1:{port}")
    with sandbox.server(command, port, folder / "log", env=environment, cwd=folder) as process, host.http:
        sandbox.wait_for(lambda: host.http.get("/readyz").is_success)
        yield host
    assert process.returncode == 0


def assert_calls_with_a_secret(host, service):
    host.add_trigger("t", worker := host.add_worker("api", service.url))
    put_settings(host, worker, [service.url], token="the-workers-token").raise_for_status()
    assert host.fire("t")["outcome"] == "accepted"


def compose_variables(folder, database_url):
    return secrets_at(COMPOSE["environment"], "/run/secrets", folder, database_url)


@pytest.mark.parametrize("name", LINTERS)
def test_its_linter_passes_the_file_and_refuses_a_broken_one(name, tmp_path):
    (program, *options), edit = LINTERS[name]
    linted = subprocess.run([BIN / program, *options, DEPLOY / name], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout + linted.stderr
    (tmp_path / name).write_text((DEPLOY / name).read_text().replace(*edit))
    assert subprocess.run([BIN / program, *options, tmp_path / name], capture_output=True).returncode != 0


def test_systemd_passes_the_unit_and_refuses_a_broken_one(tmp_path):
    unit, installed = tmp_path / "takoform-cron.service", UNIT.replace("/opt/takoform/bin", str(BIN))
    unit.write_text(installed)
    if (problems := systemd.verify(unit)) is None:
        pytest.skip("systemd-analyze is not to be had here")
    assert problems == ""
    unit.write_text(installed.replace("TimeoutStopSec", "TimeoutStop"))
    assert "TimeoutStop" in systemd.verify(unit)


def test_each_allows_the_longest_stop_with_the_default_time_out():
    longest_stop = 2 * DEFAULT_TIMEOUT_SECONDS
    assert int(re.search(r"^TimeoutStopSec=(\d+)$", UNIT, re.MULTILINE)[1]) > longest_stop
    assert int(COMPOSE["stop_grace_period"].removesuffix("s")) > longest_stop
    assert POD["terminationGracePeriodSeconds"] > longest_stop


def test_the_units_command_starts_a_host_that_makes_its_own_secrets(tmp_path, service):
    command = re.search("^ExecStart=(.*)", UNIT, re.MULTILINE)[1]
    command = command.replace("/opt/takoform/bin", str(BIN)).replace("/var/lib/takoform", str(tmp_path))
    with started(shlex.split(command), {}, tmp_path) as host:
        host.http.headers["Authorization"] = f"Bearer {(tmp_path / 'takoform-cron.token').read_text().strip()}"
        assert_calls_with_a_secret(host, service)


def test_the_pods_variables_start_a_host_that_answers_its_probes(postgres_url, tmp_path, service):
    variables = {variable["name"]: variable["value"] for variable in CONTAINER["env"]}
    variables = secrets_at(variables, CONTAINER["volumeMounts"][0]["mountPath"], tmp_path, postgres_url)
    with started([BIN / "takoform-cron", "serve"], variables, tmp_path) as host:
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            assert host.http.get(CONTAINER[probe]["httpGet"]["path"], headers={"Authorization": ""}).is_success
        assert_calls_with_a_secret(host, service)
    assert not list(tmp_path.glob("takoform-cron.*")), "the pod's root is read-only"


@pytest.mark.extended
def test_the_dockerfiles_commands_install_a_host_that_starts_as_compose_sets_it_up(
    postgres_url, tmp_path, service, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH")  # It has this checkout, and the tests' stand-in for pip.
    monkeypatch.setenv("PATH", str(BIN), prepend=":")
    [workdir], image = instructions("WORKDIR"), tmp_path / "image"
    for *sources, target in map(str.split, instructions("COPY")):
        (image / target).mkdir(parents=True, exist_ok=True)
        for source in (sandbox.ROOT / name for name in sources):
            if source.is_dir():
                shutil.copytree(source, image / target, dirs_exist_ok=True)
            else:
                shutil.copy(source, image / target)
    for command in instructions("RUN"):
        subprocess.run(command, shell=True, cwd=image, check=True)

    words = [*json.loads(*instructions("ENTRYPOINT")), *json.loads(*instructions("CMD"))]
    command = [word.replace(workdir, str(image)) for word in words]
    with started(command, compose_variables(tmp_path, postgres_url), tmp_path) as host:
        assert_calls_with_a_secret(host, service)
        _, *check = (word.replace("http://127.0.0.1:8787", host.url) for word in COMPOSE["healthcheck"]["test"])
        subprocess.run(check, env=sandbox.clean_environment() | {"no_proxy": "*"}, check=True)
