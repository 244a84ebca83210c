"""The gateway: IDENTIFY, heartbeats, shards, and RESUME with replay."""

import asyncio
import json
import secrets
import zlib
from collections import deque
from contextlib import suppress

from aiohttp import WSMsgType, web
from discord import Intents

from tests.loopback import world

DISPATCH, HEARTBEAT, IDENTIFY, RESUME = 0, 1, 2, 6
RECONNECT, INVALID_SESSION, HELLO, ACK = 7, 9, 10, 11
REPLAYABLE = 5_000


class Connection:
    """One websocket, whose frames go out in order through one zlib stream."""

    def __init__(self, request, socket):
        self.transport, self.socket = request.transport, socket
        self.outgoing = asyncio.Queue()
        self._zlib = zlib.compressobj(1) if request.query.get("compress") == "zlib-stream" else None

    def send(self, op, data=None):
        self.outgoing.put_nowait(json.dumps({"op": op, "d": data}))

    async def write_forever(self):
        while True:
            frame = await self.outgoing.get()
            with suppress(ConnectionError):
                if self._zlib:
                    packed = self._zlib.compress(frame.encode())
                    await self.socket.send_bytes(packed + self._zlib.flush(zlib.Z_SYNC_FLUSH))
                else:
                    await self.socket.send_str(frame)


class Session:
    """A shard's numbered events, which outlive its connection."""

    def __init__(self, shard):
        self.id = secrets.token_hex(8)
        self.shard = shard
        self.sequence = 0
        self.frames = deque(maxlen=REPLAYABLE)
        self.connection = None

    def serves(self, guild):
        """Events without a server go to shard 0."""
        number, count = self.shard
        return ((guild.id >> 22) % count if guild else 0) == number

    def dispatch(self, event, data):
        self.sequence += 1
        frame = json.dumps({"op": DISPATCH, "t": event, "s": self.sequence, "d": data})
        self.frames.append((self.sequence, frame))
        if self.connection:
            self.connection.outgoing.put_nowait(frame)


class Gateway:
    """Every session, and the ways to break them."""

    def __init__(self, discord):
        self._discord = discord
        self.sessions = {}
        self.identifies = 0
        self.resumes = 0
        self.identify_allowance = 1000
        self.identify_reset_seconds = 3600
        self.replay_overlap = 0
        """How many events that the client has already seen a RESUME repeats."""
        self.accepting = asyncio.Event()
        """Clear it to hold new connections before HELLO."""
        self.accepting.set()

    @property
    def connections(self):
        return [session.connection for session in self.sessions.values() if session.connection]

    @property
    def backlog(self):
        """Events not yet written to a socket."""
        return sum(connection.outgoing.qsize() for connection in self.connections)

    def dispatch(self, guild, event, data):
        for session in self.sessions.values():
            if session.serves(guild):
                session.dispatch(event, data)

    def drop(self):
        """Cut every connection without a goodbye. Sessions can be resumed."""
        for connection in self.connections:
            connection.transport.abort()

    def ask_to_reconnect(self):
        for connection in self.connections:
            connection.send(RECONNECT)

    def invalidate(self):
        """End every session: events are lost until the client identifies again."""
        for connection in self.connections:
            connection.send(INVALID_SESSION, False)
        self.sessions.clear()

    async def close(self, code):
        for connection in self.connections:
            await connection.socket.close(code=code)

    async def serve(self, request):
        await self.accepting.wait()
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        connection = Connection(request, socket)
        writer = asyncio.create_task(connection.write_forever())
        connection.send(HELLO, {"heartbeat_interval": 41_250})
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    await self._receive(connection, **frame.json())
        finally:
            writer.cancel()
            for session in self.sessions.values():
                if session.connection is connection:
                    session.connection = None
        return socket

    async def _receive(self, connection, op, d):
        if op == HEARTBEAT:
            # An instant answer can beat discord.py's note of when it asked.
            asyncio.get_running_loop().call_later(0.1, connection.send, ACK)
        elif op in (IDENTIFY, RESUME) and d["token"] != self._discord.token:
            await connection.socket.close(code=4004)
        elif op == IDENTIFY:
            await self._identify(connection, d)
        elif op == RESUME:
            self._resume(connection, d)

    async def _identify(self, connection, request):
        self.identifies += 1
        self.identify_allowance -= 1
        discord, intents = self._discord, Intents._from_value(request["intents"])
        refused = intents.message_content and not discord.message_content
        if refused or intents.members or intents.presences:
            await connection.socket.close(code=4014)
            return
        session = Session(request.get("shard", [0, 1]))
        session.connection = connection
        self.sessions = {k: s for k, s in self.sessions.items() if s.shard != session.shard}
        self.sessions[session.id] = session
        guilds = [guild for guild in discord.guilds if session.serves(guild)]
        ready = {
            "v": 10,
            "user": world.user(world.BOT),
            "application": {"id": str(world.BOT), "flags": 0},
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
            "session_id": session.id,
            "shard": session.shard,
            "resume_gateway_url": discord.gateway_url,
        }
        session.dispatch("READY", ready)
        for guild in guilds:
            session.dispatch("GUILD_CREATE", guild.payload())

    def _resume(self, connection, request):
        session = self.sessions.get(request["session_id"])
        if not session or session.sequence - request["seq"] > REPLAYABLE:
            connection.send(INVALID_SESSION, False)
            return
        self.resumes += 1
        session.connection = connection
        for sequence, frame in session.frames:
            if sequence > request["seq"] - self.replay_overlap:
                connection.outgoing.put_nowait(frame)
        session.dispatch("RESUMED", {})
