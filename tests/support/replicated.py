"""One host on SQLite, or two replicas on PostgreSQL."""

from contextlib import contextmanager

from tests.support.hosts import host_in_thread


@contextmanager
def replicated(database_url, clock=None, secret_key=None, **options):
    """Yields an Api for each of two replicas on one clock. With SQLite they are one. `options` are the first's."""
    with host_in_thread(database_url, clock, secret_key, **options) as first:
        if database_url.startswith("sqlite"):
            yield first, first
        else:
            with host_in_thread(database_url, first.clock, secret_key) as second:
                yield first, second
