"""Answer the cyclic trigger protocol from any ASGI or WSGI app."""

from cyclic_trigger._receiver import Receiver
from cyclic_trigger._work import Fault

__all__ = ["Fault", "Receiver"]
