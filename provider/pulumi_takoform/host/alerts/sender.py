"""Send one channel the alerts that it has yet to get."""

import logging

from prometheus_client import Counter

from pulumi_takoform.host.alerts.channels import Channel
from pulumi_takoform.host.alerts.messages import compose
from pulumi_takoform.host.store.alerts import outbox
from pulumi_takoform.host.store.alerts.outbox import Digest, Turn
from pulumi_takoform.host.store.db.database import Database

log = logging.getLogger(__name__)


class Sender:
    def __init__(self, database: Database, channel: Channel, replica: str, origin: str, unsent: Counter) -> None:
        self._database, self._channel, self._replica, self._origin = database, channel, replica, origin
        self._unsent = unsent.labels(channel.number)
        self._turn: Turn | None = None
        """Kept until the database has it, so that an outage just after a message does not repeat it."""

    async def step(self) -> None:
        await self._release()
        whose = self._channel.key, self._replica
        if await self._database.read(outbox.is_due, *whose):
            self._turn = await self._database.write(outbox.take_turn, *whose)
        if (turn := self._turn) and await self._send(await self._database.read(outbox.failures, turn)):
            self._turn = turn = turn._replace(failures_sent=turn.last)
            await self._database.write(outbox.record, self._channel.key, self._replica, turn, release=False)
            if await self._send(await self._database.read(outbox.endings, turn)):
                self._turn = turn._replace(all_sent=turn.last)
        await self._release()

    async def _release(self) -> None:
        if self._turn:
            await self._database.write(outbox.record, self._channel.key, self._replica, self._turn, release=True)
            self._turn = None

    async def _send(self, digest: Digest) -> bool:
        if not digest.triggers:
            return True
        message = compose(digest, self._origin, self._channel.room, self._channel.escape)
        cause = await self._channel.send(message)
        fields = {"channel": self._channel.number, "service": self._channel.service, "title": message.title}
        if cause:
            self._unsent.inc()
            log.error("alert not sent", extra={"fields": fields | {"cause": cause}})
        else:
            log.info("alert sent", extra={"fields": fields})
        return cause is None
