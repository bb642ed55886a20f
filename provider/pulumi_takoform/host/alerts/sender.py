"""Send one channel what it has yet to be told."""

import logging
import math

from prometheus_client import Counter
from sqlalchemy.exc import SQLAlchemyError

from pulumi_takoform.host.alerts.channels import Channel
from pulumi_takoform.host.alerts.messages import compose
from pulumi_takoform.host.store.alerts import channels, incidents, outbox
from pulumi_takoform.host.store.alerts.outbox import Digest, Subscription, Topic
from pulumi_takoform.host.store.db.database import Database, cause_of

log = logging.getLogger(__name__)


class Sender:
    def __init__(
        self,
        database: Database,
        channel: Channel,
        subscription: Subscription,
        replica: str,
        origin: str,
        errors: Counter,
    ) -> None:
        self._database = database
        self._channel = channel
        self._subscription = subscription
        self._replica = replica
        self._origin = origin
        self._errors = errors.labels(channel.number)
        self._has_turn = False
        self._unrecorded: Digest | None = None
        """Kept until the database has it, so that an outage just after a message does not repeat it."""
        self._complained_at = -math.inf

    async def step(self) -> None:
        """Take the channel's turn if anything is due, and send it."""
        try:
            await self._end_turn()
            if await self._database.read(channels.can_take_turn, self._subscription, self._replica):
                self._has_turn = await self._database.write(channels.take_turn, self._subscription, self._replica)
            if self._has_turn:
                await self._send_all()
            await self._end_turn()
        except SQLAlchemyError as error:
            self._complain_of_database(error)

    async def _send_all(self) -> None:
        """Send each message that is due, and stop at the first that fails."""
        due_digests = incidents.due_digests if self._channel.opens_incidents else outbox.due_digests
        for topic in Topic:
            for digest in await self._database.write(due_digests, self._subscription, topic):
                if not digest.is_silent and not await self._send(digest):
                    return
                self._unrecorded = digest
                await self._record_sent()

    async def _send(self, digest: Digest) -> bool:
        message = compose(digest, self._origin, self._channel.room, self._channel.escape)
        cause = await self._channel.send(message)
        fields = {"channel": self._channel.number, "service": self._channel.service, "title": message.title}
        if cause:
            self._errors.inc()
            log.error("alert not sent", extra={"fields": fields | {"cause": cause}})
        else:
            log.info("alert sent", extra={"fields": fields})
        return cause is None

    async def _record_sent(self) -> None:
        if self._unrecorded:
            await self._database.write(channels.record_sent, self._subscription, self._replica, self._unrecorded)
            self._unrecorded = None

    async def _end_turn(self) -> None:
        await self._record_sent()
        if self._has_turn:
            await self._database.write(channels.end_turn, self._subscription, self._replica)
            self._has_turn = False

    def _complain_of_database(self, error: SQLAlchemyError) -> None:
        """Count and log the error, but no more often than a message is tried."""
        if (now := self._database.clock.monotonic()) - self._complained_at >= channels.SPACING_SECONDS:
            self._complained_at = now
            self._errors.inc()
            fields = {"channel": self._channel.number, "cause": cause_of(error)}
            log.error("alerts unavailable", extra={"fields": fields})
