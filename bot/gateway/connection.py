"""Logging in and staying connected, with one line for each way that can fail."""

import asyncio
import logging
from typing import TYPE_CHECKING

import aiohttp
import discord

from bot.errors import UserError
from bot.gateway.invite import invite_link

if TYPE_CHECKING:
    from bot.gateway.client import Client

PORTAL = "https://discord.com/developers/applications"
NO_TOKEN = (
    f"No token is set. Copy one from your application's Bot page at {PORTAL}, and put "
    "DISCORD_TOKEN=... in a .env file here or in the environment. `reconsider try` needs none."
)
BAD_TOKEN = (
    f"Discord rejected the token. Press Reset Token on your application's Bot page at {PORTAL}, "
    "and set DISCORD_TOKEN to the new one."
)
INTENT_OFF = (
    "The Message Content intent is off. Switch it on under Privileged Gateway Intents on your "
    f"application's Bot page at {PORTAL}."
)
_CLOSE_CODES = {
    4004: BAD_TOKEN,
    4010: "Discord rejected the shard. Check shard_count and shards in config.toml.",
    4011: "The bot is in too many servers for its shards. Raise shard_count in config.toml.",
}

IDENTIFY_RESERVE = 0.1
"""The share of the day's log-ins that is never used: Discord resets the token after the last."""
IDENTIFY_PACED_BELOW = 0.5

log = logging.getLogger(__name__)


async def stay_connected(client: "Client", token: str) -> None:
    """Run until the client is closed."""
    if not (token.isascii() and token.isprintable()):
        raise UserError(BAD_TOKEN)
    try:
        await client.login(token)
        log.info("Logged in as %s.", client.user)
        log.info("Add the bot to a server: %s", invite_link(client.application_id or 0))
        await wait_for_identify(client, starting=True)
        await client.connect()
    except discord.LoginFailure:
        raise UserError(BAD_TOKEN) from None
    except discord.PrivilegedIntentsRequired:
        raise UserError(INTENT_OFF) from None
    except discord.ConnectionClosed as error:
        closed = f"Discord closed the connection with code {error.code}."
        raise UserError(_CLOSE_CODES.get(error.code, closed)) from None
    except (discord.HTTPException, discord.RateLimited, discord.GatewayNotFound) as error:
        status = getattr(error, "status", 429)
        raise UserError(f"Discord did not let the bot in (status {status}). Try later.") from None
    except (aiohttp.ClientError, OSError) as error:
        reason = str(error) or type(error).__name__
        raise UserError(f"Cannot reach Discord: {reason}. Check the network.") from None


async def wait_for_identify(client: "Client", *, starting: bool) -> None:
    """Hold back a log-in that is using up the day's allowance.

    The count is Discord's own, so it covers restarts, lost data folders and other machines.
    """
    limits = await client.fetch_session_start_limits()
    needed = len(client.config.gateway.shard_ids) if starting else 1
    spare = limits.remaining - IDENTIFY_RESERVE * limits.total
    seconds = limits.reset_after / 1000
    if spare >= needed:
        if not starting or limits.remaining >= IDENTIFY_PACED_BELOW * limits.total:
            return
        seconds *= needed / spare
    log.warning(
        "Only %d of today's %d log-ins are left, and Discord resets the token after the last. "
        "Is the bot restarting in a loop? Waiting %.0f s.",
        limits.remaining,
        limits.total,
        seconds,
    )
    await asyncio.sleep(seconds)
