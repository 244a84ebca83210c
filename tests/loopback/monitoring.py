"""Reads the bot's own /metrics and /health."""

import asyncio
import socket
from contextlib import closing
from http.client import HTTPConnection

from prometheus_client.parser import text_string_to_metric_families


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


async def get(port, path):
    """Return the status and the body."""

    def request():
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    return await asyncio.to_thread(request)


async def metrics(port):
    """Return each metric's value, without the bot's prefix."""
    _, body = await get(port, "/metrics")
    samples = (one for family in text_string_to_metric_families(body) for one in family.samples)
    return {sample.name.removeprefix("reconsider_"): sample.value for sample in samples}
