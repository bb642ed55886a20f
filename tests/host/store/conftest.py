"""The store's tests also run through PgBouncer: about one in five of them, and all with --full-table."""

import zlib

import pytest


def pytest_generate_tests(metafunc):
    if "database_url" in metafunc.fixturenames:
        is_sampled = zlib.crc32(metafunc.function.__name__.encode()) % 5 == 0
        pooled = pytest.param("pgbouncer", marks=[] if is_sampled else pytest.mark.full_table)
        metafunc.parametrize("database_url", ["sqlite", "postgres", pooled], indirect=True)


@pytest.fixture
def database_url(request):
    return request.getfixturevalue(f"{request.param}_url")
