"""`takoform-cron serve` with its clock moved by the seconds in the file FILE, so that nobody waits for a real minute.

Usage: python -m scripts.shifted_host FILE [serve's options]. The file is read at each transaction.
"""

import sys
from pathlib import Path

from sqlalchemy import Connection

from pulumi_takoform import cli
from pulumi_takoform.host.store.db import database
from pulumi_takoform.host.store.db.clock import Clock


def write_shift(file: Path, seconds: float) -> None:
    file.with_suffix(".new").write_text(repr(seconds))
    file.with_suffix(".new").replace(file)


if __name__ == "__main__":
    shift_file = Path(sys.argv[1])

    class ShiftedClock(Clock):
        shift = float(shift_file.read_text())

        def read(self, connection: Connection) -> float:
            self.shift = float(shift_file.read_text())
            return super().read(connection)

        def now(self) -> float:
            return super().now() + self.shift

    database.Clock = ShiftedClock
    sys.argv[1] = "serve"
    cli.main()
