import functools
import gc
import hashlib
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from pulumi_takoform.tuning import tune_own_process
from scripts import chromium, sandbox, tools
from scripts.pgbouncer import pooled
from scripts.postgres import running_postgres
from tests.support.hosts import host_in_thread
from tests.support.outside import any_host, instant_waits
from tests.support.servers import serving
from tests.support.stacks import Stack

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

COSTS = ("pulumi_cli", "postgres", "browser", "slow")
"""A test that has none of these marks gets the mark `quick`."""


def pytest_configure():
    tune_own_process()
    # A script's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects by these marks.
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if not (item.get_closest_marker("sqlite_only") and _repeats_on_postgres(item))]
    for item in items:
        for cost in _evident_costs(item):
            item.add_marker(cost)
        if not any(item.get_closest_marker(cost) for cost in COSTS):
            item.add_marker("quick")
    # The slow files first, so that no process is left with one at the end.
    items.sort(key=lambda item: not {"resources", "released", "receiver", "host"} & set(item.path.parts))
    gc.freeze()


def _evident_costs(item):
    """The marks that follow from a test's fixtures, its parameters and its module's imports."""
    if "stack" in item.fixturenames or "Stack" in vars(item.module):
        yield "pulumi_cli"
    if "postgres" in item.fixturenames or _repeats_on_postgres(item):
        yield "postgres"
    if "browser" in item.fixturenames:
        yield "browser"


def _repeats_on_postgres(item):
    """Whether this is the PostgreSQL case of a test that also runs on SQLite."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return any(parameters.get(fixture) in ("postgres", "pgbouncer") for fixture in ("database_url", "busy"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Fail a quick test, or a fixture of one, that reaches for anything costly, so that a missing mark is noticed."""

    def refuse(what, *_, **__):
        pytest.fail(f"A quick test must not use {what}. Give it one of the marks {', '.join(COSTS)}.")

    with pytest.MonkeyPatch.context() as patch:
        if item.get_closest_marker("quick"):
            patch.setattr(tools, "require", refuse)
            patch.setattr(chromium, "find_or_unpack", functools.partial(refuse, "the browser"))
            patch.setattr(sandbox, "server", lambda *_, **__: refuse("a server in a process of its own"))
        return (yield)


@pytest.fixture(autouse=True, scope="session")
def _no_real_host(tmp_path_factory):
    """A developer's own host and token must never reach a test. The contract suite has variables of its own."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TAKOFORM_")]:
            patch.delenv(name)
        patch.setenv("PULUMI_HOME", str(tmp_path_factory.mktemp("pulumi-home")))
        # With this, google-auth looks nowhere else: neither in the developer's files nor at a metadata address.
        patch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path_factory.mktemp("google") / "missing.json"))
        yield


@pytest.fixture(autouse=True, scope="session")
def _python_path(tmp_path_factory):
    """A subprocess imports this checkout, whichever one is installed, and finds the stand-in for pip."""
    with pytest.MonkeyPatch.context() as patch:
        ours = (str(sandbox.ROOT / folder) for folder in ("tests/support/quick_pip", "provider", "receiver"))
        patch.setenv("PYTHONPATH", os.pathsep.join(ours), prepend=os.pathsep)
        patch.setenv("KEPT_PIP_LISTS", str(tmp_path_factory.mktemp("pip-lists")))
        yield


@pytest.fixture(autouse=True, scope="session")
def _cached_scrypt():
    """Each host hashes its token as it starts, which is slow by design. Nearly all tests use the same token."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hashlib, "scrypt", functools.cache(hashlib.scrypt))
        yield


@pytest.fixture(scope="session")
def postgres():
    with running_postgres(durable=False) as server:
        yield server


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/host.db"


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture
def pgbouncer_url(postgres_url):
    with pooled(postgres_url) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def host(sqlite_url):
    with host_in_thread(sqlite_url) as api:
        yield api


@pytest.fixture
def service():
    with serving() as server:
        yield server


@pytest.fixture
def stack(tmp_path, host):
    return Stack(tmp_path, host.environment)


@pytest.fixture
def waits():
    with instant_waits() as waited:
        yield waited


@pytest.fixture(params=["embedded", "v2", "v1beta1"])
def outside(request, sqlite_url, waits):
    """A host of each adapter. tests/client/test_contract.py has the other variants of Host API v1."""
    with any_host(request.param, sqlite_url) as front:
        yield front
