import pytest

from tests.support.hosts import host_in_thread
from tests.support.stacks import Stack


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """One stack for a whole file, since its plans change nothing."""
    folder = tmp_path_factory.mktemp("plans")
    with host_in_thread(f"sqlite:///{folder}/host.db") as host:
        yield Stack(folder, host.environment)
