"""Logs as one JSON object a line, on standard error."""

import logging

from pulumi_takoform.text import inert_json, timestamp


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


def set_up_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("pulumi_takoform").setLevel(logging.INFO)
