"""Tables that are too slow to run whole in `make test`."""

import itertools

import pytest


def table(rows, columns, sample):
    """Parameters for every cell. Those outside `sample` need --full-table."""
    cells = itertools.product(rows, columns)
    return [pytest.param(*cell, marks=[] if cell in sample else pytest.mark.full_table) for cell in cells]
