"""The store's tests also run through PgBouncer."""

import pytest


@pytest.fixture(params=["sqlite", "postgres", "pgbouncer"])
def database_url(request):
    return request.getfixturevalue(f"{request.param}_url")
