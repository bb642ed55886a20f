"""Lay out text for the width of a terminal."""

import shutil
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from pulumi_takoform.text import printable

_GAP = "  "
_WIDTH_OF_A_PIPE = 120
_LEAST_FOR_THE_FIRST = 12
_LEAST_FOR_THE_LAST = 24


def width_of(text: str) -> int:
    """Count the columns that printable text takes. An East Asian character takes two, and an accent none."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


def padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def wrapped(text: str, indent: int = 0) -> str:
    """Return `text` as printable lines that fit the terminal. A word that is too long stays whole."""
    return "\n".join(" " * indent + line for line in _wrap(text, max(_LEAST_FOR_THE_LAST, _columns() - indent)))


def fitted_rows(table: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield each row as text that fits the terminal, with nothing cut.

    The last cell is wrapped. A first cell that is too wide for its column gets a line of its own.
    """
    cells = [[printable(cell) for cell in row[:-1]] for row in table]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    room = _columns() - sum(widths[1:]) - len(_GAP) * len(widths)
    widths[0] = min(widths[0], max(_LEAST_FOR_THE_FIRST, room - _LEAST_FOR_THE_LAST))
    next_line = "\n" + " " * (sum(widths) + len(_GAP) * len(widths))
    for (first, *others), row in zip(cells, table, strict=True):
        own_line, first = (f"{first}\n", "") if width_of(first) > widths[0] else ("", first)
        last = next_line.join(_wrap(row[-1], max(_LEAST_FOR_THE_LAST, room - widths[0])))
        yield (own_line + _GAP.join([*map(padded, [first, *others], widths), last])).rstrip()


def _columns() -> int:
    return shutil.get_terminal_size((_WIDTH_OF_A_PIPE, 0)).columns


def _wrap(text: str, width: int) -> list[str]:
    """Each line is made printable again, since the start of a line is where a CI runner looks for a command."""
    lines = textwrap.wrap(printable(text), width, break_long_words=False, break_on_hyphens=False)
    return [printable(line) for line in lines]
