"""How a request to Discord can fail."""

import aiohttp
import discord

REQUEST_FAULTS = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)


def is_passing(error: Exception) -> bool:
    """Whether the same request may succeed later. discord.py retries neither a 503 nor a reset."""
    return (
        not isinstance(error, discord.HTTPException) or error.status == 429 or error.status >= 500
    )


def describe_fault(error: Exception) -> str:
    """A few words for the log. An error's own text may repeat the request."""
    if isinstance(error, discord.HTTPException):
        return f"status {error.status}, code {error.code}"
    return type(error).__name__
