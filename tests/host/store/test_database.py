import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from unittest import mock

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.store.db import engines, urls
from pulumi_takoform.host.store.db.database import VERSION_TABLE, Database
from pulumi_takoform.host.store.db.schema import metadata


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


@pytest.mark.parametrize("password", ["P@ssw0rd", "P@ss/w0rd", "P@ss?w0rd", "P@ss@w0rd"])
def test_a_password_with_an_at_sign_is_refused_before_part_of_it_passes_for_the_host(password):
    with pytest.raises(StartError, match="write it as %40"):
        urls.parse_url(f"postgresql://cron:{password}@db/cron")


@pytest.mark.parametrize(
    "rest",
    [
        "me@db/cron&password=hunter2",
        "me@db/cron;pwd=hunter2",
        "me@db&password=hunter2",
        "me;password=hunter2@db/cron",
        "me@db/cron?sslmode=require?password=hunter2",
        "me@db/cron?options=-cjit=off;password=hunter2",
    ],
)
def test_a_password_that_would_pass_for_another_part_of_the_url_is_refused_unquoted(rest):
    with pytest.raises(StartError, match="out of place") as refusal:
        urls.parse_url(f"postgresql://{rest}")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("options", ["password=a=b", "sslmode=require&options=-csearch_path=cron"])
def test_an_equals_sign_is_taken_where_it_belongs(options):
    assert urls.parse_url(f"postgresql://me:p=w@db/cron?{options}").database == "cron"


@pytest.mark.parametrize("rest", ["me@server:pw@db/cron", "me:p%40w@db/cron", "me:pw@db/cron?application_name=a@b"])
def test_other_at_signs_are_taken(rest):
    assert urls.parse_url(f"postgresql://{rest}").host == "db"


def test_with_postgresql_the_machines_clock_does_not_count(postgres_url):
    with closing(Database(postgres_url)) as database, database.engine.connect() as connection:
        true_time = time.time()
        with mock.patch("time.time", return_value=0.0):
            assert true_time - 60 < database.clock.read(connection) <= database.clock.now()
