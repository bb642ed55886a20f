import pytest

from tests.support.rig import rigged


@pytest.fixture
async def rig(database_url):
    async with rigged(database_url) as made:
        yield made
