"""The way of every REST request: token, rate limit, injected fault, sizes, then its route."""

import asyncio
import json
from collections import Counter
from dataclasses import dataclass

from aiohttp import web

from tests.loopback.limits import Bucket, size_problems

PER_ROUTE = (5, 5.0)
GLOBAL = (50, 1.0)


class ApiError(Exception):
    """One of Discord's JSON errors."""

    def __init__(self, status, code, message):
        self.status, self.body = status, {"code": code, "message": message}


@dataclass
class Fault:
    """What the next `times` requests to a route get. With no status the connection is cut."""

    status: int | None = None
    code: int = 0
    times: float = 1
    applied: bool = False
    """The request takes effect, and only its answer is lost."""
    hold: asyncio.Event | None = None
    """The answer waits for this. With status 200, that is the only fault."""
    hits: int = 0


def _json(body, status=200, headers=None):
    if body is None:
        return web.Response(status=204, headers=headers)
    # discord.py parses the body only under exactly this content type.
    headers = {"Content-Type": "application/json", "Via": "1.1 loopback", **(headers or {})}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def _too_many(retry_after, *, is_global=False):
    return _json({"message": "Rate limited", "retry_after": retry_after, "global": is_global}, 429)


async def _body(request):
    if request.content_type.startswith("multipart/"):
        form = await request.post()
        files = [part.file.read() for part in form.values() if isinstance(part, web.FileField)]
        return json.loads(form["payload_json"]) | {"files": files}
    return await request.json() if request.can_read_body else {}


class Rest:
    """Serves routes, and keeps count. `speed` shortens the windows of the rate limits."""

    def __init__(self, discord, speed):
        self._discord, self._speed = discord, speed
        self._global = Bucket(GLOBAL[0], GLOBAL[1] / speed)
        self._buckets = {}
        self.faults = {}
        """Route name to Fault. A message to a DM channel has the name `send_dm`."""
        self.requests = Counter()
        self.statuses = Counter()
        self.malformed = []
        """Requests that broke a size limit or had no route: always the client's mistake."""

    def handler(self, route):
        async def handle(request):
            response = await self._answer(route, request)
            self.statuses[response.status] += 1
            return response

        return handle

    async def unknown_route(self, request):
        self.malformed.append(f"no route {request.method} {request.path}")
        return _json({"code": 0, "message": "404: Not Found"}, 404)

    async def _answer(self, route, request):
        path, name = request.match_info, route.__name__
        channel = self._discord.channels.get(int(path.get("channel", 0)))
        if name == "send" and channel and not channel.guild:
            name = "send_dm"
        self.requests[name] += 1
        headers = {}
        if "token" not in path:  # Interactions carry their own token and are exempt from limits.
            if request.headers.get("Authorization") != f"Bot {self._discord.token}":
                return _json({"code": 0, "message": "401: Unauthorized"}, 401)
            bucket = self._buckets.setdefault(
                (name, path.get("channel") or path.get("guild")),
                Bucket(PER_ROUTE[0], PER_ROUTE[1] / self._speed),
            )
            if not self._global.take():
                return _too_many(self._global.reset_after, is_global=True)
            if not bucket.take():
                return _too_many(bucket.reset_after)
            headers = bucket.headers(route.__name__)
        body = await _body(request)
        fault = self.faults.get(name)
        if not fault or fault.hits >= fault.times:
            return self._run(route, request, body, headers)
        fault.hits += 1
        applied = fault.applied or fault.status == 200
        answer = self._run(route, request, body, headers) if applied else None
        if fault.hold:
            await fault.hold.wait()
        return answer if fault.status == 200 else self._fail(fault, request, headers)

    def _run(self, route, request, body, headers):
        try:
            message = body.get("data") or body if isinstance(body, dict) else {}
            if problems := list(size_problems(message)):
                self.malformed += problems
                raise ApiError(400, 50035, f"Invalid Form Body: {problems}")
            arguments = {**request.match_info, **request.query}
            return _json(route(self._discord, body, **arguments), headers=headers)
        except ApiError as error:
            return _json(error.body, error.status, headers)

    def _fail(self, fault, request, headers):
        if fault.status == 429:
            return _too_many(0.05)
        if not fault.status and request.transport:
            request.transport.abort()
        return _json({"code": fault.code, "message": "Injected"}, fault.status or 500, headers)
