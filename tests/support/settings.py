"""A worker's settings on the embedded host, through its API."""

from tests.support.api import OWN


def put_settings(host, uid, urls, request_headers=None, **settings):
    return host.http.put(f"{OWN}/workers/{uid}/settings", json={"urls": urls, **settings}, headers=request_headers)


def get_settings(host, uid):
    """Without their revision, which is random, and without the rarer ones that are not set."""
    shown = host.http.get(f"{OWN}/workers/{uid}/settings").raise_for_status().json()
    usual = ("urls", "token", "headers", "retryStatuses")
    return {key: value for key, value in shown.items() if key != "revision" and (value or key in usual)}
