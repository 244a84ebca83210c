"""Waiting for a condition instead of for a time."""

import asyncio
import inspect
import time

PATIENCE = 120
"""Seconds. Only a failing test waits this long, so it can be generous to a loaded machine."""


async def until(condition, patience=PATIENCE):
    """Return the first true result of `condition`, which may be a coroutine function."""
    deadline = time.monotonic() + patience
    while True:
        result = condition()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still false: {inspect.getsource(condition).strip()}")
        await asyncio.sleep(0.02)
