"""Asks Discord about the bot's application, without opening the gateway."""

import asyncio
from dataclasses import dataclass

import aiohttp
import discord

from bot.errors import UserError
from bot.gateway.connection import BAD_TOKEN

TIMEOUT_SECONDS = 15


@dataclass(frozen=True, slots=True)
class Application:
    """What the developer portal says about a bot."""

    id: int
    name: str
    reads_messages: bool


async def fetch_application(token: str) -> Application:
    """Log in over REST alone, which spends none of the daily gateway sessions."""
    try:
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            discord.Client(intents=discord.Intents.none()) as client,
        ):
            await client.login(token)
            application = client.application
    # aiohttp raises ValueError for a token that cannot go in a header.
    except (discord.LoginFailure, ValueError):
        raise UserError(BAD_TOKEN) from None
    except (discord.HTTPException, aiohttp.ClientError, OSError) as error:
        raise UserError(
            f"Cannot reach Discord ({str(error) or 'no answer'}). Check this computer's connection."
        ) from None
    assert application is not None
    flags = application.flags
    reads_messages = flags.gateway_message_content or flags.gateway_message_content_limited
    return Application(application.id, application.name, reads_messages)
