"""Cut a run's detail in the database, where many are read at once."""

from sqlalchemy import ColumnElement, Text, case, func

_HEAD_OF_A_TRACEBACK = 60


def excerpt(detail: ColumnElement[str], length: int) -> ColumnElement[str]:
    """About `length` characters of a detail: its start or, since a traceback gives the cause last, mostly its end."""
    end = func.substr(detail, func.length(detail) - length + 1, type_=Text)
    return case(
        (func.length(detail) <= length, detail),
        (detail.contains("Traceback"), _start(detail, _HEAD_OF_A_TRACEBACK) + "... Traceback ...\n" + end),
        else_=_start(detail, length) + "...",
    )


def _start(detail: ColumnElement[str], length: int) -> ColumnElement[str]:
    return func.substr(detail, 1, length, type_=Text)
