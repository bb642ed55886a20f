"""Turn changes of state into stored alerts, in transactions short enough not to hold up a call."""

from collections.abc import Sequence

from pulumi_takoform.host.alerts.channels import Channel
from pulumi_takoform.host.store.alerts import changes, outbox
from pulumi_takoform.host.store.db.database import Database

_BATCH = 500
_TIDY_SECONDS = 60


class Watcher:
    def __init__(self, database: Database, channels: Sequence[Channel]) -> None:
        self._database, self._clock = database, database.clock
        self._spaces = {channel.key: channel.space for channel in channels}
        self._tidied_at = 0.0

    async def step(self) -> None:
        if abs(self._clock.now() - self._tidied_at) >= _TIDY_SECONDS:
            await self._tidy()
            self._tidied_at = self._clock.now()
        if self._spaces:
            names = await self._database.read(changes.changed)
            for start in range(0, len(names), _BATCH):
                await self._database.write(changes.note, names[start : start + _BATCH])

    async def _tidy(self) -> None:
        """A host with no channel does this too, so that it forgets those that it once had."""
        await self._database.write(outbox.register, self._spaces)
        while await self._database.write(outbox.prune, _BATCH) == _BATCH:
            pass
        while await self._database.write(changes.prune_alert_states, _BATCH) >= _BATCH:
            pass
