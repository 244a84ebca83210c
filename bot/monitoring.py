"""Prometheus metrics and a health check over HTTP. Neither names a server or a member."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.aiohttp import make_aiohttp_handler
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bot.config import MetricsConfig
from bot.errors import UserError
from bot.health import Health


class _HealthCollector(Collector):
    def __init__(self, snapshot: Callable[[], Health]) -> None:
        self._snapshot = snapshot

    def collect(self) -> Iterator[Metric]:
        health = self._snapshot()
        for name, meaning, total in (
            ("messages_scored", "Messages that the detector read.", health.scored),
            ("messages_skipped", "Messages dropped under overload.", health.skipped),
            ("detector_errors", "Messages on which the detector failed.", health.detector_errors),
            ("incidents_saved", "Incidents written to the database.", health.incidents_saved),
            ("dms_sent", "Warnings delivered.", health.dms_sent),
            ("dms_failed", "Warnings that could not be delivered.", health.dms_failed),
            ("cards_sent", "Review cards posted.", health.cards_sent),
        ):
            yield CounterMetricFamily(f"reconsider_{name}", meaning, total)
        for name, meaning, value in (
            ("queue_depth", "Messages waiting for the detector.", health.queue_depth),
            ("gateway_up", "1 while every shard is connected.", health.gateway_connected),
            ("database_up", "0 while writes fail.", not health.database_problem),
            ("dms_up", "0 while Discord refuses the bot's DMs.", not health.dm_problem),
            ("slur_check_up", "1 while the slur check is on.", not health.slur_check_problem),
        ):
            yield GaugeMetricFamily(f"reconsider_{name}", meaning, value)


def _verdict(health: Health) -> web.Response:
    """Only what stops incidents from being logged is a failure; a restart mends nothing else."""
    gateway_problem = None if health.gateway_connected else "Not connected to Discord."
    failures = [text for text in (gateway_problem, health.database_problem) if text]
    warnings = [text for text in (health.dm_problem, health.slur_check_problem) if text]
    body = {"healthy": not failures, "failures": failures, "warnings": warnings}
    return web.json_response(body, status=503 if failures else 200)


@asynccontextmanager
async def serve_monitoring(
    config: MetricsConfig, snapshot: Callable[[], Health]
) -> AsyncIterator[None]:
    """Serve /metrics and /health, if they are enabled."""
    if not config.enabled:
        yield
        return

    async def health(_request: web.Request) -> web.Response:
        return _verdict(snapshot())

    registry = CollectorRegistry()
    registry.register(_HealthCollector(snapshot))
    ProcessCollector(registry=registry)
    app = web.Application()
    app.router.add_get("/metrics", make_aiohttp_handler(registry))
    app.router.add_get("/health", health)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, config.host, config.port).start()
        except OSError as error:
            raise UserError(
                f"Cannot serve metrics on {config.host}:{config.port}: {error.strerror}. "
                "Change the host or port under [metrics] in config.toml."
            ) from None
        yield
    finally:
        await runner.cleanup()
