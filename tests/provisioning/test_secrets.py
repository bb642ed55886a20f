"""No message quotes a secret input, or anything that is made from it."""

import pulumi
import pytest

from pulumi_takoform import HttpWorker, WorkerCronTrigger, WorkerVersion
from tests.support.engine import Engine, UpdateError
from tests.support.hosts import host_in_thread

secret = pulumi.Output.secret
URL = "https://a.example/hunter2"


def trigger(**arguments):
    return WorkerCronTrigger("t", **{"worker": "api", "cron": "0 3 * * *"} | arguments)


def canary():
    versions = [WorkerVersion("https://a.example", ["scheduled"], 9999), WorkerVersion(secret(URL), ["fetch"], 1)]
    trigger(worker=HttpWorker("w", versions=versions))


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (lambda: HttpWorker("w", url=secret(f"{URL} x"), handlers=[]), "url [secret]: it must be ASCII"),
        (lambda: HttpWorker("w", url=secret("https://hunter2.example"), handlers=[]), "allow-list"),
        (lambda: HttpWorker("w", versions=secret([WorkerVersion(f"{URL}{'x' * 300} ", [])])), "url [secret]"),
        (lambda: HttpWorker("w", url="https://a.example", handlers=[secret("Hunter2")]), "handler [secret]"),
        (lambda: HttpWorker("w", url="https://a.example", handlers=secret(["Hunter2"])), "handler [secret]"),
        (lambda: HttpWorker("w", versions=[WorkerVersion("https://a.example", [secret("Hunter2")])]), "[secret]"),
        (canary, 'no "scheduled" handler'),
        (lambda: trigger(cron=secret("47 1,2 * * *")), "cron is refused"),
        (lambda: trigger(name=secret("Hunter2")), "name is refused"),
        (lambda: trigger(worker=secret("hunter2")), "worker [secret] does not exist"),
        (lambda: trigger(space=secret("hunter2")), "in space [secret]"),
    ],
)
def test_a_refusal_hides_it(sqlite_url, program, words):
    with host_in_thread(sqlite_url, allow=["a.example"]) as host, pytest.raises(UpdateError) as error:
        Engine(host.environment).up(program)
    assert words in str(error.value)
    assert "unter2" not in str(error.value)
    assert '"47 ' not in str(error.value)


def test_it_is_hidden_when_no_program_runs(host, tmp_path):
    host.add_worker("api")
    engine = Engine(host.environment)
    engine.up(lambda: trigger(name=secret("hunter2")))
    with host_in_thread(f"sqlite:///{tmp_path}/another.db") as another:
        engine.environment = another.environment
        with pytest.raises(UpdateError, match=r"^trigger \[secret\] "):
            engine.destroy()


def test_an_adoption_does_not_show_a_secret_cron(host, capsys):
    host.add_trigger("t", host.add_worker("api"), "47 1 * * *")
    engine = Engine(host.environment)
    engine.up(lambda: trigger(name="t", adopt=True, cron=secret("47 1 * * *")))
    assert engine.state["t"]["inputs"]["live_cron"] == "[secret]"
    assert "47" not in capsys.readouterr().err
