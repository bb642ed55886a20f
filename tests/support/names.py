"""The host's caller, with name look-ups that never leave the process."""

from contextlib import closing, contextmanager

from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.outbound.allow_list import AllowList
from pulumi_takoform.host.firing.outbound.caller import Caller
from pulumi_takoform.host.firing.outbound.client import Client


@contextmanager
def caller_resolving_to(*addresses, allow=(), limits=None):
    """Yields a Caller for which every name has these addresses."""
    with closing(Client(AllowList(allow), limits or Limits(1), lambda name: addresses)) as client:
        yield Caller(client)
