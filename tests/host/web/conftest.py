import pytest

from tests.host.web.scene import busy_host


@pytest.fixture
def busy(sqlite_url, service):
    with busy_host(sqlite_url, service.url) as host:
        yield host
