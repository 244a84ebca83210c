"""Metrics and the health check follow what happens to the bot."""

import json
import socket

import psutil
import pytest

from bot.errors import UserError
from tests.faults.records import CHAT
from tests.loopback import Fault
from tests.loopback.monitoring import free_port, get, metrics


def listening():
    connections = psutil.Process().net_connections()
    return {tuple(one.laddr) for one in connections if one.status == psutil.CONN_LISTEN}


@pytest.fixture
async def port(idle_bot):
    port = free_port()
    await idle_bot.start(metrics={"enabled": True, "port": port})
    return port


async def test_nothing_listens_by_default(idle_bot):
    before = listening()
    await idle_bot.start()
    assert listening() == before


async def test_metrics_count_the_work_and_stay_on_loopback(idle_bot, discord, port):
    discord.say(CHAT)
    idle_bot.insult()
    await idle_bot.settle(1)
    figures = await metrics(port)
    assert figures["messages_scored_total"] == 2
    for name in ("incidents_saved_total", "dms_sent_total", "cards_sent_total", "gateway_up"):
        assert figures[name] == 1
    assert {host for host, number in listening() if number == port} == {"127.0.0.1"}


async def test_health_fails_while_incidents_cannot_be_logged(idle_bot, discord, port):
    async def failures():
        status, body = await get(port, "/health")
        found = json.loads(body)["failures"]
        assert status == (503 if found else 200)
        return found

    assert await failures() == []
    discord.gateway.accepting.clear()
    discord.gateway.drop()
    await idle_bot.until(failures)
    assert await failures() == ["Not connected to Discord."]
    discord.gateway.accepting.set()
    await idle_bot.until(lambda: idle_bot.client.health().gateway_connected)

    async with idle_bot.locked():
        idle_bot.insult()
        await idle_bot.until(failures)
        assert "locked" in (await failures())[0]
    await idle_bot.settle(1)
    assert await failures() == []


async def test_refused_dms_are_a_warning_since_a_restart_would_not_help(idle_bot, discord, port):
    discord.rest.faults["open_dm"] = Fault(403, 20026)
    idle_bot.insult()
    await idle_bot.settle(1)
    status, body = await get(port, "/health")
    assert status == 200
    assert "20026" in body
    assert (await metrics(port))["dms_up"] == 0


async def test_a_port_in_use_is_named(idle_bot):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        idle_bot.launch(metrics={"enabled": True, "port": taken.getsockname()[1]})
        with pytest.raises(UserError, match=r"\[metrics\]"):
            await idle_bot.running
