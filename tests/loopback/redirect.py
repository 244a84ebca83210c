"""Points discord.py at the loopback server, and lets it connect to nothing else."""

from contextlib import contextmanager
from unittest.mock import patch

import aiohttp
import discord
import yarl


class NotLoopbackError(RuntimeError):
    """A connection to anywhere but the loopback server was refused before it was dialled."""


@contextmanager
def redirected(url):
    """Send REST, gateway and CDN traffic to `url`."""
    server = yarl.URL(url)
    connect = aiohttp.BaseConnector.connect

    async def connect_to_server_only(self, request, *args, **kwargs):
        if (request.url.host, request.url.port) != (server.host, server.port):
            raise NotLoopbackError(request.url.origin())
        return await connect(self, request, *args, **kwargs)

    with (
        patch.object(aiohttp.BaseConnector, "connect", connect_to_server_only),
        patch.object(discord.http.Route, "BASE", f"{url}/api/v10"),
        patch.object(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", server.with_scheme("ws")),
        patch.object(discord.Asset, "BASE", url),
    ):
        yield
