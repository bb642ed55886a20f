"""Sends that are slow, or never end."""

import asyncio
from unittest import mock

import pytest

from pulumi_takoform.host.alerts import channels
from pulumi_takoform.host.alerts.messages import Message
from tests.support.servers import stuck_service

pytestmark = pytest.mark.anyio

MESSAGE = Message("Title", "Body", "failure")


async def test_a_fast_channel_does_not_wait_for_slow_ones_however_many(webhook):
    with stuck_service() as stuck:
        slow, fast = channels.parse([stuck.url.replace("http", "json"), webhook.notify_url])
        held = [asyncio.create_task(slow.send(MESSAGE)) for _ in range(40)]  # More than any default pool has threads.
        await asyncio.sleep(0)
        assert await fast.send(MESSAGE) is None
        assert not any(send.done() for send in held)
        stuck.release.set()
        assert await asyncio.gather(*held) == [None] * 40


async def test_a_send_that_never_ends_is_given_up():
    with stuck_service() as stuck, mock.patch.object(channels, "_SEND_SECONDS", 0.05):
        [channel] = channels.parse([stuck.url.replace("http", "json")])
        assert await channel.send(MESSAGE) == "no connection, or no reply"
