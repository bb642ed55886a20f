"""TAKOFORM_X_FILE, and the other variables that a container's platform sets."""

from unittest import mock

import pytest

from pulumi_takoform import WorkerCronTrigger
from pulumi_takoform.host import logs, server
from pulumi_takoform.host.store.db.keys import Keys
from tests.support.command import takoform_cron
from tests.support.engine import Engine

SECRETS = {
    "TOKEN": "hunter2-token",
    "SECRET_KEY": "hunter2-" * 4,
    "DATABASE": "sqlite:///hunter2.db",
    "NOTIFY": "json://127.0.0.1:1/hunter2\nprod=json://127.0.0.1:1/other",
    "HEARTBEAT_URL": "http://127.0.0.1:1/hunter2",
}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """What `serve` would run the host with. The examples' tests start a real one from files."""
    monkeypatch.chdir(tmp_path)
    with mock.patch.object(server, "serve") as serve, mock.patch.object(logs, "set_up_logging"), mock.patch("os.umask"):
        yield serve


def in_files(folder, **secrets):
    for name, secret in secrets.items():
        (folder / name).write_text(f"{secret}\r\n", encoding="utf-8-sig")
    return {f"TAKOFORM_{name}_FILE": str(folder / name) for name in secrets}


def test_serve_reads_each_secret_from_its_file(served, tmp_path):
    assert takoform_cron("serve", **in_files(tmp_path, **SECRETS)).code == 0
    database, options, _ = served.call_args.args
    assert database.url.database == "hunter2.db"
    assert database.keys.ids == Keys(SECRETS["SECRET_KEY"]).ids
    assert options.token == SECRETS["TOKEN"]
    assert options.notify == SECRETS["NOTIFY"].split()
    assert options.heartbeat_url == SECRETS["HEARTBEAT_URL"]


def test_an_option_wins_over_a_file(served, tmp_path):
    given = ["--database", "sqlite:///given.db", "--notify", "json://127.0.0.1:1/given"]
    takoform_cron("serve", *given, **in_files(tmp_path, **SECRETS))
    database, options, _ = served.call_args.args
    assert database.url.database == "given.db"
    assert options.notify == ["json://127.0.0.1:1/given"]


def test_a_command_reads_its_token_from_a_file(host, tmp_path):
    assert takoform_cron("list", TAKOFORM_ENDPOINT=host.url, **in_files(tmp_path, TOKEN=host.token)).code == 0


def test_so_does_a_pulumi_program(host, tmp_path):
    host.add_worker("api")
    engine = Engine({"TAKOFORM_ENDPOINT": host.url, **in_files(tmp_path, TOKEN=host.token)})
    engine.up(lambda: WorkerCronTrigger("t", name="t", worker="api", cron="0 3 * * *"))
    assert list(host.triggers()) == ["t"]


@pytest.mark.parametrize("name", SECRETS)
def test_setting_both_is_an_error(served, tmp_path, name):
    ran = takoform_cron("serve", **in_files(tmp_path, **SECRETS), **{f"TAKOFORM_{name}": SECRETS[name]})
    assert ran.code == 2
    assert ran.err == f"error: TAKOFORM_{name} and TAKOFORM_{name}_FILE are both set. Set only one.\n"


@pytest.mark.parametrize(("content", "words"), [(None, "No such file"), (b"\n", "empty"), (b"\xffhunter2", "UTF-8")])
def test_a_file_that_gives_no_secret_stops_the_start_unquoted(served, tmp_path, content, words):
    if content:
        (tmp_path / "hunter2").write_bytes(content)
    ran = takoform_cron("serve", TAKOFORM_DATABASE_FILE="hunter2")
    assert ran.code == 2
    assert "TAKOFORM_DATABASE_FILE" in ran.err
    assert words in ran.err
    assert "hunter2" not in ran.err
    assert not list(tmp_path.glob("*.db"))


@pytest.mark.parametrize(("value", "port"), [("tcp://10.0.0.1:9999", 8787), ("9000", 9000), ("0", 0), ("", 8787)])
def test_the_address_of_a_kubernetes_service_is_not_taken_for_the_port(served, value, port):
    takoform_cron("serve", TAKOFORM_PORT=value)
    assert served.call_args.args[1].port == port


def test_any_other_port_that_is_no_number_is_refused(served):
    assert takoform_cron("serve", TAKOFORM_PORT="http").code == 2
    served.assert_not_called()
