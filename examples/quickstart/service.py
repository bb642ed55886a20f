"""A service with nothing but the trigger's route: python service.py [PORT]"""

import sys
from datetime import UTC, datetime
from wsgiref.simple_server import make_server

from cyclic_trigger import Receiver


def clean_up() -> None:
    print(f"cleaning up at {datetime.now(UTC):%H:%M:%S.%f} UTC", flush=True)


if __name__ == "__main__":
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 8000
    make_server("127.0.0.1", port, Receiver(clean_up).wsgi()).serve_forever()
