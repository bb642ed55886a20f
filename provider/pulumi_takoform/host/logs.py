"""Logs as one JSON object a line, on standard error."""

import logging
from collections import Counter

from pulumi_takoform.text import inert_json, timestamp

_LINES_A_MINUTE = 100
_KIND_CHARACTERS = 40  # A library's message often ends in an address or an id.


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {"time": timestamp(record.created), "level": record.levelname.lower(), "event": record.getMessage()}
        entry |= getattr(record, "fields", {})
        if record.exc_info and record.exc_info[0]:
            if record.name.startswith("aiohttp"):  # Its errors quote the request, which may hold the token.
                entry["exception"] = record.exc_info[0].__name__
            else:
                entry["exception"] = self.formatException(record.exc_info)
        return inert_json(entry)


class LimitedHandler(logging.StreamHandler):  # type: ignore[type-arg]
    """Writes at most 100 lines of one kind in a minute, and afterwards says how many it left out."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0
        self._counts: Counter[tuple[int, str]] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        if (minute := int(record.created // 60)) != self._minute:
            for (level, event), count in self._counts.items():
                if count > _LINES_A_MINUTE:
                    self._note(level, "lines left out", like=event, count=count - _LINES_A_MINUTE)
            self._minute, self._counts = minute, Counter()
        kind = record.levelno, str(record.msg)[:_KIND_CHARACTERS]
        self._counts[kind] += 1
        if self._counts[kind] <= _LINES_A_MINUTE:
            super().emit(record)
        elif self._counts[kind] == _LINES_A_MINUTE + 1:
            self._note(record.levelno, "no more such lines this minute", like=kind[1])

    def _note(self, level: int, event: str, **fields: object) -> None:
        super().emit(logging.makeLogRecord({"levelname": logging.getLevelName(level), "msg": event, "fields": fields}))


def set_up_logging() -> None:
    handler = LimitedHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("pulumi_takoform").setLevel(logging.INFO)
