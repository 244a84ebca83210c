"""Waiting for a condition instead of for a time."""

import asyncio
import inspect
import time

PATIENCE = 180
"""Seconds. Only a failing test waits this long, so it can be generous to a loaded machine."""


async def until(condition, patience=PATIENCE, unless=lambda: False):
    """Return the first true result of `condition`, which may be a coroutine function."""
    deadline = time.monotonic() + patience
    while True:
        result = condition()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        if unless() or time.monotonic() > deadline:
            why = "The bot stopped" if unless() else "Time ran out"
            raise AssertionError(f"{why} before: {inspect.getsource(condition).strip()}")
        await asyncio.sleep(0.02)
