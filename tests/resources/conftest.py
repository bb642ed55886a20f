import pytest

from tests.resources.installation import installation_in


@pytest.fixture
def installation(tmp_path):
    with installation_in(tmp_path / "installation") as running:
        yield running
