import os

import pytest
from hypothesis import HealthCheck, settings

from scripts.postgres import running_postgres
from tests.support.hosts import host_in_thread
from tests.support.outside import KINDS, any_host, instant_waits
from tests.support.servers import serving
from tests.support.stacks import Stack

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full-table", action="store_true", help="Run every cell of tests/pulumi_cli/test_table.py.")


def pytest_collection_modifyitems(items):
    for item in items:
        if "stack" in item.fixturenames or "Stack" in vars(item.module) or item.path.parent.name == "pulumi_cli":
            item.add_marker("pulumi_cli")


@pytest.fixture(autouse=True, scope="session")
def _no_real_host(tmp_path_factory):
    """A developer's own host and token must never reach a test. The contract suite has variables of its own."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TAKOFORM_")]:
            patch.delenv(name)
        patch.setenv("PULUMI_HOME", str(tmp_path_factory.mktemp("pulumi-home")))
        yield


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/host.db"


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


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


@pytest.fixture(params=KINDS)
def outside(request, sqlite_url, waits):
    with any_host(request.param, sqlite_url) as front:
        yield front
