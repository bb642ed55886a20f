"""Cron strings as people type them, mostly from public configuration files. The verdicts are model-labelled."""

import json
from pathlib import Path

TYPED = json.loads((Path(__file__).parent.parent / "data" / "typed_crons.json").read_text())
