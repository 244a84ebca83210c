"""The REST routes that the bot uses. Each takes the server, the body and the URL's parameters."""

import time

from discord import ApplicationFlags

from tests.loopback import world
from tests.loopback.rest import ApiError

ROUTES = []
MESSAGE_FIELDS = ("content", "embeds", "components", "flags", "nonce")


def route(method, path):
    def register(function):
        ROUTES.append((method, f"/api/v10{path}", function))
        return function

    return register


def _fields(body):
    return {name: body[name] for name in MESSAGE_FIELDS if body.get(name) is not None}


def _channel(discord, channel_id, **needed):
    channel = discord.channels.get(int(channel_id))
    if not channel:
        raise ApiError(404, 10003, "Unknown Channel")
    if not channel.allows(view_channel=True):
        raise ApiError(403, 50001, "Missing Access")
    if not channel.allows(**needed):
        raise ApiError(403, 50013, "Missing Permissions")
    return channel


def _message(discord, channel_id, message_id, **needed):
    message = _channel(discord, channel_id, **needed).messages.get(int(message_id))
    if not message:
        raise ApiError(404, 10008, "Unknown Message")
    return message


@route("GET", "/users/@me")
def current_user(discord, body):
    return world.user(world.BOT)


@route("GET", "/users/@me/guilds")
def current_guilds(discord, body, **page):
    return [guild.payload() for guild in discord.guilds]


@route("GET", "/users/{user}")
def get_user(discord, body, user):
    return world.user(int(user))


@route("GET", "/applications/@me")
@route("GET", "/oauth2/applications/@me")
def application(discord, body):
    return {
        "id": str(world.BOT),
        "name": "Reconsider",
        "description": "",
        "icon": None,
        "bot_public": False,
        "bot_require_code_grant": False,
        "owner": world.user(world.OWNER),
        "verify_key": "",
        "flags": ApplicationFlags(gateway_message_content_limited=discord.message_content).value,
        "approximate_guild_count": len(discord.guilds),
    }


@route("GET", "/gateway/bot")
def gateway_bot(discord, body):
    limit = {
        "total": 1000,
        "remaining": discord.gateway.identify_allowance,
        "reset_after": int(discord.gateway.identify_reset_seconds * 1000),
        "max_concurrency": 1,
    }
    return {"url": discord.gateway_url, "shards": discord.shards, "session_start_limit": limit}


@route("GET", "/applications/{application}/commands")
def get_commands(discord, body, application, **options):
    return discord.commands


@route("PUT", "/applications/{application}/commands")
def sync_commands(discord, body, application):
    discord.commands = [
        {"description": "", **command, "id": str(world.snowflake()), "application_id": application}
        for command in body
    ]
    return discord.commands


@route("POST", "/users/@me/channels")
def open_dm(discord, body):
    return discord.dm_channel(int(body["recipient_id"])).payload()


@route("GET", "/channels/{channel}")
def get_channel(discord, body, channel):
    return _channel(discord, channel).payload()


@route("POST", "/channels/{channel}/messages")
def send(discord, body, channel):
    target = _channel(discord, channel, send_messages=True, embed_links=bool(body.get("embeds")))
    if not any(body.get(part) for part in ("content", "embeds", "components", "files")):
        discord.rest.malformed.append("empty message")
        raise ApiError(400, 50006, "Cannot send an empty message")
    if target.recipient in discord.closed_dms:
        raise ApiError(403, 50007, "Cannot send messages to this user")
    if target.recipient and all(target.recipient in guild.left for guild in discord.guilds):
        raise ApiError(403, 50278, "Cannot send messages to this user: no mutual guilds")
    return discord.send_as_bot(target, _fields(body), enforce_nonce=body.get("enforce_nonce"))


@route("GET", "/channels/{channel}/messages")
def history(discord, body, channel, limit=50, before=2**63, after=None):
    source = _channel(discord, channel)
    if not 1 <= int(limit) <= 100:
        raise ApiError(400, 50035, "Invalid Form Body: limit")
    if not source.allows(read_message_history=True):
        return []
    found = [m for key, m in source.messages.items() if int(after or 0) < key < int(before)]
    page = found[: int(limit)] if after else found[-int(limit) :]
    # Unlike the gateway's, these messages say nothing of the server or the author's roles.
    return [{k: v for k, v in m.items() if k not in ("guild_id", "member")} for m in page[::-1]]


@route("GET", "/channels/{channel}/messages/{message}")
def get_message(discord, body, channel, message):
    return _message(discord, channel, message, read_message_history=True)


@route("PATCH", "/channels/{channel}/messages/{message}")
def edit(discord, body, channel, message):
    stored = _message(discord, channel, message)
    stored.update(_fields(body), edited_timestamp=world.now())
    return stored


@route("DELETE", "/channels/{channel}/messages/{message}")
def delete(discord, body, channel, message):
    discord.delete(_message(discord, channel, message, manage_messages=True))


@route("GET", "/guilds/{guild}/members/{user}")
@route("PATCH", "/guilds/{guild}/members/{user}")
def member(discord, body, guild, user):
    server = next(server for server in discord.guilds if server.id == int(guild))
    if int(user) in server.left:
        raise ApiError(404, 10007, "Unknown Member")
    return server.whole_member(int(user)) | body


@route("GET", "/guilds/{guild}/audit-logs")
def audit_log(discord, body, guild, **page):
    return {"audit_log_entries": []}


@route("POST", "/interactions/{interaction}/{token}/callback")
def acknowledge(discord, body, interaction, token, **options):
    pending = discord.interactions[token]
    if pending.acknowledged:
        raise ApiError(400, 40060, "Interaction has already been acknowledged")
    if time.monotonic() - pending.created > discord.interaction_seconds:
        raise ApiError(404, 10062, "Unknown interaction")
    pending.acknowledged = time.monotonic()
    answer = {"interaction": {"id": interaction, "type": 2}, "resource": {"type": body["type"]}}
    if body["type"] == 9:
        pending.modal = body["data"]
    elif body["type"] in (4, 7):
        answer["resource"]["message"] = reply(discord, body["data"], token)
    return answer


@route("POST", "/webhooks/{application}/{token}")
@route("PATCH", "/webhooks/{application}/{token}/messages/{message}")
def reply(discord, body, token, **options):
    pending = discord.interactions[token]
    message = pending.channel.message(world.snowflake(), world.BOT) | _fields(body)
    pending.replies.append(message)
    return message
