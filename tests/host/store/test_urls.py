"""How `--database` is read, and that no part of a password is ever quoted."""

import pytest
from psycopg.conninfo import conninfo_to_dict

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.store.db.urls import parse_url


def parameters_of(text):
    url = parse_url(text)
    given = {"dbname": url.database, "password": url.password}
    return dict(url.query) | {name: value for name, value in given.items() if value}


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://",
        "postgres://me:p%40w@db/cron",
        "postgresql://u@h1:5432,h2:5432/db",
        "postgresql://u:pw@h1,h2:5433,[::1]:5434/db?target_session_attrs=primary",
        "postgresql://u@h1:5432,h2:5432/db?application_name=a@b",
        "postgresql://db:5432/cron?user=me@server",
        "postgresql://[::1]:5432/cron?user=me@server",
        "postgresql://me:pw@db/cron?application_name=a@b",
        "postgresql://%2Fvar%2Frun%2Fpostgresql/cron",
        "postgresql:///cron?host=/cloudsql/project:region:instance&password=a+b",
        "postgresql://db/caf%C3%A9?options=-c%20search_path%3Dcron",
        "postgresql://db?dbname=cron&ssl=true",
    ],
)
def test_a_url_means_what_it_means_to_libpq(url):
    assert parameters_of(url) == conninfo_to_dict(url)


@pytest.mark.parametrize("password", ["p=w", "p/w", "12/w", "p?w", "p#w", "p:w", "p%w", "p w", "p,w", "p[w"])
def test_a_delimiter_in_a_password_stays_in_the_password(password):
    assert parameters_of(f"postgresql://me@server:{password}@db/cron") == {
        "user": "me@server",
        "password": password,
        "host": "db",
        "dbname": "cron",
    }


@pytest.mark.parametrize(("name", "value"), [("password", "a=b"), ("options", "-c search_path=cron")])
def test_an_equals_sign_is_taken_where_it_belongs(name, value):
    assert parameters_of(f"postgresql+psycopg://me@db/cron?sslmode=require&{name}={value}")[name] == value


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("cron:P@hunter2@db/cron", "write it as %40"),
        ("cron:P@ss/hunter2@db/cron", "write it as %40"),
        ("cron:P@ss?hunter2@db/cron", "write it as %40"),
        ("cron:P@ss@hunter2@db/cron", "write it as %40"),
        ("me@db/cron&password=hunter2", "out of place"),
        ("me@db/cron;pwd=hunter2", "out of place"),
        ("me@db&password=hunter2", "out of place"),
        ("me;password=hunter2@db/cron", "out of place"),
        ("me@db/cron?sslmode=require?password=hunter2", "out of place"),
        ("me@db/cron?options=-cjit=off;password=hunter2", "out of place"),
        ("me:hunter2/cron", "port that is not a number"),
        ("me:hunter2@[::1/cron", "libpq cannot read"),
        ("me@db/cron?password=a&hunter2", "libpq cannot read"),
        ("me@db/cron?password=a&hunter2=b", "libpq cannot read"),
        ("me:hunter2%00@db/cron", "libpq cannot read"),
        ("me:hunter2\udcff@db/cron", "libpq cannot read"),
    ],
)
def test_a_url_that_would_show_its_password_is_refused_unquoted(rest, words):
    with pytest.raises(StartError, match=words) as refusal:
        parse_url(f"postgresql://{rest}")
    assert "hunter2" not in str(refusal.value)
