"""Cron strings as people type them."""

import json
from pathlib import Path

from pulumi_takoform.cron.api import read

_DATA = Path(__file__).parent.parent / "data"

TYPED = json.loads((_DATA / "typed_crons.json").read_text())
"""Mostly from public configuration files. The verdicts, which are for the closed grammar, are model-labelled."""

REAL = [entry["cron"] for entry in json.loads((_DATA / "real_crons.json").read_text())]
"""As they stand in public configuration files. The file names the repository of each."""


def standard(cron):
    return read(cron, "standard")
