"""The real bot, detector and database, in a simulated server."""

import logging
import os
from contextlib import AsyncExitStack

import pytest
import simcord
from sqlalchemy import make_url, text
from sqlalchemy.ext.asyncio import create_async_engine

from bot.app import open_client
from bot.config import parse_config
from bot.storage import open_storage
from tests.bot.server import Server


@pytest.fixture
def config():
    """Override this in a module, or parametrize it, to change config.toml's values."""
    return {}


@pytest.fixture
async def database_url():
    """None for SQLite, or the emptied PostgreSQL database that the environment names."""
    url = os.environ.get("RECONSIDER_TEST_DATABASE_URL")
    if url:
        engine = create_async_engine(make_url(url).set(drivername="postgresql+asyncpg"))
        async with engine.begin() as connection:
            await connection.execute(text("DROP SCHEMA public CASCADE"))
            await connection.execute(text("CREATE SCHEMA public"))
        await engine.dispose()
    return url


@pytest.fixture
async def storage(tmp_path, database_url):
    async with open_storage(tmp_path, database_url) as opened:
        yield opened


@pytest.fixture
async def new_client(config, detector, tmp_path, database_url):
    """Builds clients that share one data folder, as successive runs do."""
    async with AsyncExitStack() as stack:
        yield lambda: stack.enter_async_context(
            open_client(parse_config(config), detector, tmp_path, database_url)
        )


@pytest.fixture
async def env(new_client, caplog):
    """A test that expects an ERROR in the log checks for it, then calls `caplog.clear()`."""
    # simcord really waits for any timer shorter than this; the bot's shortest is 30 s.
    env = simcord.Env(await new_client(), settle_timeout=15)
    await env.start()
    yield env
    await env.shutdown()
    env.raise_errors()
    # simcord never sees an exception in a button's callback; only the log does.
    assert [r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.ERROR] == []


@pytest.fixture
async def fresh_server(env, new_client):
    """A server that has just invited the bot and set nothing up."""
    server = Server(env, new_client)
    await env.settle()
    return server


@pytest.fixture
async def server(fresh_server):
    """The same, with a review channel."""
    await fresh_server.configure(review_channel_id=fresh_server.review.id)
    return fresh_server
