"""Where messages go: the values of `--notify`, and the one place that uses apprise."""

import logging
import re
from collections.abc import Sequence

from pulumi_takoform.host.errors import StartError

_SPACE = re.compile(r"(?:([^=:/]*)=)?(.*)", re.DOTALL)


class Channel:
    def __init__(self, number: int, value: str) -> None:
        try:
            import apprise
        except ImportError:
            raise StartError('--notify needs the extra "notify": in a checkout, pip install ".[notify]".') from None
        logging.getLogger("apprise").disabled = True  # It quotes URLs.
        self.space, url = _SPACE.findall(value.strip())[0]
        self.label = f"--notify number {number}"
        self._apprise = apprise.Apprise()
        if not self._apprise.add(url):
            raise StartError(f"{self.label} is not a URL that apprise can use.")

    def send(self, title: str, body: str) -> bool:
        return bool(self._apprise.notify(body, title))


def parse(values: Sequence[str]) -> list[Channel]:
    return [Channel(number, value) for number, value in enumerate(values, 1)]
