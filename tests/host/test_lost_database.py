"""A database that fails over, turns read-only or is deleted under a running host."""

from pathlib import Path

import psycopg
import pytest

from pulumi_takoform.host.store.db.database import OUTAGES
from scripts.postgres import running_postgres
from scripts.sandbox import wait_for
from tests.support.api import WORKER, worker_spec
from tests.support.clocks import MONDAY_NOON, at
from tests.support.databases import migrated_database
from tests.support.hosts import Fleet, host_in_thread

MATCH = at("2027-01-05 03:00")


def ask(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description and cursor.rowcount else None


def is_ready(host):
    return host.http.get("/readyz").is_success


@pytest.mark.slow
def test_after_a_promotion_nothing_replicated_is_lost_and_firing_goes_on(tmp_path, service):
    with running_postgres() as primary, running_postgres(standby_of=primary) as standby:
        # The standby comes first, so that taking the first server that answers would fail.
        both = f"postgresql://postgres@127.0.0.1:{standby.port},127.0.0.1:{primary.port}/postgres"
        fleet = Fleet(both, tmp_path, MONDAY_NOON)
        with fleet.replica() as host:
            worker = host.add_worker("api", service.url)
            for number in range(10):
                host.add_trigger(f"t{number}", worker)
            acknowledged = host.triggers()
            written = ask(primary.url(), "SELECT pg_current_wal_lsn()::text")
            wait_for(lambda: ask(standby.url(), f"SELECT pg_last_wal_replay_lsn() >= '{written}'"))

            primary.stop(abruptly=True)
            fleet.set_clock(MATCH)
            wait_for(lambda: not is_ready(host))
            ask(standby.url(), "SELECT pg_promote()")
            wait_for(lambda: len(service.requests) == 10, seconds=30)
            runs = wait_for(lambda: host.finished_runs(10))
            assert [run["outcome"] for run in runs] == ["accepted"] * 10
            assert host.triggers() == acknowledged
            assert is_ready(host)
    assert len(service.requests) == 10


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "?target_session_attrs=any"])
def test_a_host_recovers_once_its_database_can_be_written_again(postgres, postgres_url, service, options):
    name = postgres_url.rpartition("/")[2]
    with host_in_thread(postgres_url + options) as host:
        host.add_trigger("t", host.add_worker("api", service.url))
        ask(postgres.url(), f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        ask(postgres.url(), f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")
        wait_for(lambda: not is_ready(host))
        assert host.post(WORKER, "another", worker_spec()).status_code == 503
        ask(postgres.url(), f"ALTER DATABASE {name} RESET default_transaction_read_only")
        wait_for(lambda: is_ready(host), seconds=30)
        assert host.fire("t")["outcome"] == "accepted"


@pytest.mark.slow
def test_a_host_whose_sqlite_files_are_gone_is_not_ready_and_acknowledges_nothing(host, tmp_path, caplog):
    host.add_worker("before")
    away = tmp_path / "away"
    away.mkdir()
    for file in tmp_path.glob("host.db*"):
        file.rename(away / file.name)
    assert host.post(WORKER, "lost", worker_spec()).status_code == 503
    wait_for(lambda: not is_ready(host))
    assert not list(tmp_path.glob("host.db*"))
    [told] = [record for record in caplog.records if record.message == "database unavailable"]
    assert "was deleted, moved or replaced" in told.fields["cause"]

    for file in away.iterdir():
        file.rename(tmp_path / file.name)
    wait_for(lambda: is_ready(host))
    assert [resource["name"] for resource in host.resources()] == ["before"]


@pytest.mark.parametrize("name", ["host.db", "host.db-wal"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda file: (file.unlink(), file.touch())], ids=["deleted", "replaced"])
def test_a_transaction_fails_if_a_file_goes_before_it_ends(sqlite_url, tmp_path, name, harm):
    with migrated_database(sqlite_url, None) as database:
        with database.transaction():
            pass
        with pytest.raises(OUTAGES, match=name), database.transaction():
            harm(tmp_path / name)
