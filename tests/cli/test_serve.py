import os
import stat
import subprocess
import sys

import httpx
import pytest

from scripts import sandbox
from tests.support.api import V2
from tests.support.hosts import host_in_thread

pytestmark = pytest.mark.slow


def serve(*options):
    return [sys.executable, "-m", "pulumi_takoform.cli", "serve", *map(str, options)]


def test_the_first_start_makes_a_private_token_and_the_next_keeps_it(tmp_path):
    tokens, file, log = set(), tmp_path / "takoform-cron.token", tmp_path / "log"
    for starts in (1, 2):
        port = sandbox.free_port()
        with sandbox.server(serve("--port", port), port, log, cwd=tmp_path, umask=0o022):
            sandbox.wait_for(lambda starts=starts: log.read_text().count("Its page is at http://127.0.0.1:") == starts)
            tokens.add(token := file.read_text().strip())
            modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("takoform-cron.db*")}
            assert modes == dict.fromkeys(["takoform-cron.db", "takoform-cron.db-wal", "takoform-cron.db-shm"], 0o600)
            url = f"http://127.0.0.1:{port}{V2}/resources"
            assert httpx.get(url, trust_env=False).status_code == 401
            assert httpx.get(url, headers={"Authorization": f"Bearer {token}"}, trust_env=False).status_code == 200
    assert (len(tokens), stat.S_IMODE(file.stat().st_mode)) == (1, 0o600)
    assert "export TAKOFORM_TOKEN" in log.read_text()
    assert token not in log.read_text()
    assert not (tmp_path / "takoform-cron.key").exists()
    assert (tmp_path / "takoform-cron.db").exists()
    assert f'on the database "{tmp_path / "takoform-cron.db"}"' in log.read_text()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--database", "host.db"], "must be sqlite:///PATH"),
        (["--database", "sqlite:///no/such/folder/host.db"], "Cannot open the database"),
        (["--database", "sqlite:///notes.txt"], "not a database"),
        (["--database", "postgresql://me:hunter2@127.0.0.1:1/cron"], "Cannot open the database"),
        (["--database", "postgresql://me:P@hunter2@127.0.0.1:1/cron"], "%40"),
        (["--database", "postgresql://me@127.0.0.1:1/cron&password=hunter2"], "out of place"),
        (["--database", "sqlite://folder/host.db"], "must be sqlite:///PATH"),
        (["--database", "sqlite:///a%00b.db"], "must be sqlite:///PATH"),
        (["--bind", "a..b"], "--bind must be"),
        (["--allow", "https://api.example"], "give a network"),
        (["--public-url", "https://proxy.example/cron"], "with no path"),
        (["--token-file", "empty"], "is empty"),
        ([], "Cannot listen"),
    ],
)
def test_a_start_that_cannot_work_says_why(options, words, service, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database, and not to be overwritten.")
    (tmp_path / "empty").touch()
    done = subprocess.run(serve("--port", service.server_port, *options), cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert "Traceback" not in done.stderr
    assert "hunter2" not in done.stderr
    assert (tmp_path / "notes.txt").read_text() == "Not a database, and not to be overwritten."


@pytest.mark.parametrize(("key", "words"), [("hunter2", "32 or more"), ("hunter2" * 5, "must differ")])
def test_a_weak_secret_key_stops_the_start(key, words, tmp_path):
    env = sandbox.clean_environment() | {"TAKOFORM_SECRET_KEY": key, "TAKOFORM_TOKEN": "hunter2" * 5}
    done = subprocess.run(serve("--port", 0), cwd=tmp_path, env=env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, words in done.stderr, "hunter2" in done.stderr) == (2, True, False), done.stderr


@pytest.mark.parametrize("name", ["host.db", "host.db-wal", "."])
def test_a_database_that_cannot_be_written_is_named_in_one_line(name, sqlite_url, tmp_path):
    with host_in_thread(sqlite_url):
        pass
    (path := tmp_path / name).touch()
    path.chmod(0o555)
    as_a_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    command = [*as_a_user, *serve("--port", 0, "--database", sqlite_url)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    path.chmod(0o700)
    [line] = done.stderr.splitlines()
    assert f'this user may not write "{path}"' in line
    assert done.returncode == 2
