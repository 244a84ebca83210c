"""Discord's REST API and gateway on 127.0.0.1, for what a simulator without sockets skips."""

from tests.loopback.process import Process
from tests.loopback.redirect import redirected
from tests.loopback.rest import Fault
from tests.loopback.server import Discord
from tests.loopback.waiting import until

__all__ = ["Discord", "Fault", "Process", "redirected", "until"]
