import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from unittest import mock

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, func, inspect, literal, select, text

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.store.db import engines
from pulumi_takoform.host.store.db.database import VERSION_TABLE, Database
from pulumi_takoform.host.store.db.schema import metadata
from scripts import sandbox, tools
from tests.support.clocks import at
from tests.support.hosts import host_in_thread


@pytest.fixture(params=["sqlite", "postgres", "pgbouncer"])
def database_url(request):
    return request.getfixturevalue(f"{request.param}_url")


def test_the_migrations_give_the_declared_schema(database_url):
    with closing(Database(database_url)) as database:
        database.migrate()
        database.migrate()
        with database.engine.connect() as connection:
            context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
            assert compare_metadata(context, metadata) == []


@pytest.mark.slow
def test_replicas_that_start_together_migrate_once(database_url):
    code = (
        "import sys; from pulumi_takoform.host.store.db.database import Database;"
        "d = Database(sys.argv[1]); print(flush=True); input(); d.migrate()"
    )
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        replicas = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", code, database_url], **pipes)) for _ in range(3)
        ]
        for replica in replicas:
            replica.stdout.readline()
        for replica in replicas:
            replica.stdin.write(b"\n")
        assert [replica.wait() for replica in replicas] == [0, 0, 0]


def test_switching_to_wal_waits_for_a_host_that_is_still_migrating(sqlite_url):
    with (
        closing(Database(sqlite_url)) as database,
        database.engine.connect() as ours,
        database.engine.connect() as other,
    ):
        other.exec_driver_sql("BEGIN IMMEDIATE")
        event.listen(database.engine, "handle_error", lambda _: other.rollback())
        engines.after_migration(ours)
        assert ours.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_database_from_a_newer_release_is_refused_untouched(database_url):
    with closing(Database(database_url)) as database:
        database.migrate()
        with database.engine.begin() as connection:
            connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    file = Path(database.url.database)
    before = file.exists() and file.read_bytes()
    with closing(Database(database_url)) as database:
        with pytest.raises(StartError, match="newer release"):
            database.migrate()
        with database.engine.connect() as connection:
            assert connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar() == "9999"
    assert (file.exists() and file.read_bytes()) == before


def test_with_postgresql_the_machines_clock_does_not_count(postgres_url):
    with closing(Database(postgres_url)) as database, database.engine.connect() as connection:
        true_time = time.time()
        with mock.patch("time.time", return_value=0.0):
            assert true_time - 60 < database.clock.read(connection) <= database.clock.now()


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_cannot_hold_every_character_is_refused(postgres, encoding):
    with (
        closing(Database(postgres.new_database(encoding))) as database,
        pytest.raises(StartError, match=f"encoding is {encoding}, and the host needs UTF8"),
    ):
        database.migrate()


def test_a_dump_and_a_restore_move_a_hosts_data_to_a_utf8_database(postgres, postgres_url):
    latin1, programs = postgres.new_database("LATIN1"), tools.require("postgresql").resolve().parent
    with mock.patch.object(engines, "require_utf8"), host_in_thread(latin1) as host:
        uid = host.add_trigger("t", host.add_worker("api"))
    dump = subprocess.check_output([programs / "pg_dump", "--format", "custom", latin1])
    subprocess.run([programs / "pg_restore", "--dbname", postgres_url], input=dump, check=True)
    with host_in_thread(postgres_url) as host:
        assert host.triggers() == {"t": ("api", "0 3 * * *", uid)}


def test_the_clients_encoding_does_not_count(postgres_url):
    with closing(Database(f"{postgres_url}?client_encoding=LATIN1")) as database, database.transaction() as tx:
        assert tx.scalar(select(literal("\u2019"))) == "\u2019"


@pytest.mark.parametrize("table", ["runs", "sessions"])
def test_a_database_with_another_programs_table_is_refused_untouched(database_url, table):
    with closing(Database(database_url)) as database:
        with database.transaction() as tx:
            tx.execute(text(f"CREATE TABLE {table} (miles integer)"))
        with pytest.raises(StartError, match=rf"{table}.* already exists.* a database of its own"):
            database.migrate()
        assert inspect(database.engine).get_table_names() == [table]


def test_a_schema_of_its_own_keeps_the_host_apart_from_another_programs_tables(postgres_url):
    with psycopg.connect(postgres_url) as connection:
        connection.execute("CREATE TABLE runs (miles integer); CREATE SCHEMA cron")
    with host_in_thread(f"{postgres_url}?options=-csearch_path%3Dcron") as host:
        host.add_trigger("t", host.add_worker("api"))
        assert host.fire("t")["outcome"] == "failed"
        assert inspect(host.database.engine).get_table_names("public") == ["runs"]


def test_each_server_that_was_tried_is_named_with_its_cause(postgres):
    closed = sandbox.free_port()
    url = f"postgresql://postgres:hunter2@127.0.0.1:{postgres.port},127.0.0.1:{closed}/absent"
    with closing(Database(url)) as database, pytest.raises(StartError, match=f"not exist.*{closed}") as refusal:
        database.migrate()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("idle_in_transaction_session_timeout", "10s"),
        ("lock_timeout", "10s"),
        ("jit", "off"),
        ("plan_cache_mode", "force_custom_plan"),
    ],
)
def test_behind_a_pooler_each_transaction_has_the_hosts_settings(pgbouncer_url, setting, value):
    with closing(Database(pgbouncer_url)) as database, database.transaction() as tx:
        assert tx.scalar(text(f"SHOW {setting}")) == value


def test_no_setting_outlasts_its_transaction(postgres_url):
    with closing(Database(postgres_url)) as database:
        database.migrate()
        with database.engine.connect() as connection:
            assert connection.scalar(text("SHOW lock_timeout")) == "0"


def test_behind_a_pooler_every_create_and_every_call_succeeds(pgbouncer_url, service):
    with host_in_thread(pgbouncer_url) as host, ThreadPoolExecutor(4) as pool:
        worker, names = host.add_worker("api", service.url), [f"t{number}" for number in range(30)]
        list(pool.map(lambda name: host.add_trigger(name, worker), names))
        host.clock.set(at("2027-01-05 03:00"))
        runs = sandbox.wait_for(lambda: host.finished_runs(len(names)))
    assert [run["outcome"] for run in runs] == ["accepted"] * len(names)


def test_a_connection_that_the_server_closed_while_idle_fails_no_transaction(postgres_url):
    with closing(Database(postgres_url)) as database:
        with database.transaction() as tx:
            session = tx.scalar(select(func.pg_backend_pid()))
        with psycopg.connect(postgres_url) as connection:
            connection.execute("SELECT pg_terminate_backend(%s, 10000)", [session])
        with database.transaction() as tx:
            assert tx.scalar(text("SHOW lock_timeout")) == "10s"
