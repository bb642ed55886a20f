"""Read the file of accepted findings. Each line has an id, and optionally a reason."""

import re
from pathlib import Path

from pulumi_takoform.plan.ids import ID_PATTERN

MAX_CHARACTERS = 1_000_000
_LINE = re.compile(rf"^[^\w#\n]*(?:id: )?({ID_PATTERN})\b[`\"',:;# \t-]*(.*)", re.MULTILINE)
"""An id may stand after a bullet or "id: ", or in quotes, as when it is copied from a report, but not after a `#`."""


def read_accepted(file: Path) -> dict[str, str]:
    """Give the reason for each id, which may be empty. Raises OSError, or ValueError with the cause."""
    try:
        with file.open(encoding="utf-8-sig") as source:
            text = source.read(MAX_CHARACTERS + 1)
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text. Save it as UTF-8") from None
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"it is over the limit of {MAX_CHARACTERS:,} characters")
    return {finding: reason.strip() for finding, reason in _LINE.findall(text)}
