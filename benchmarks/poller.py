"""A client that asks for one address again as soon as it has the answer. It prints a dot for each.

Usage: python -m benchmarks.poller HOST_URL PATH
"""

import sys

from tests.support.api import TOKEN, Api

if __name__ == "__main__":
    host = Api(sys.argv[1])
    host.http.post("/sign-in", data={"token": TOKEN}, headers={"Origin": host.url})
    while True:
        host.http.get(sys.argv[2]).raise_for_status()
        print(end=".", flush=True)
