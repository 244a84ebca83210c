"""Kills the bot at random points under load, and counts the damage."""

import asyncio
import random
from collections import Counter
from dataclasses import dataclass

from tests.faults.forking import forked
from tests.faults.records import CHAT, INSULT, NO_DM_LIMITS, Records
from tests.loopback import Discord, until, world

SERVERS_PER_ROUND = 3
INSULTS_PER_SERVER = 6
"""Too few to count as a burst, so that each incident is owed a card of its own."""
CHAT_PER_INSULT = 10


@dataclass
class Damage:
    """Each of these should be 0."""

    saved_incidents_lost: int = 0
    insults_without_an_incident: int = 0
    duplicate_incidents: int = 0
    dms_before_their_incident: int = 0
    dms_sent_twice: int = 0
    dms_missing: int = 0
    cards_sent_twice: int = 0
    cards_missing: int = 0
    integrity_errors: int = 0


async def kill_repeatedly(folder, rounds, seed):
    """Return the damage, and what the kills interrupted."""
    chance, records = random.Random(seed), Records(folder)
    damage, seen = Damage(), Counter()
    insults, saved = [], set()
    async with Discord(guilds=rounds * SERVERS_PER_ROUND, speed=100) as discord:
        records.write_config(dms=NO_DM_LIMITS)
        await records.choose_review_channels(discord.guilds)
        await _run_until_settled(discord, records, 0)
        for number in range(rounds):
            guilds = discord.guilds[number * SERVERS_PER_ROUND :][:SERVERS_PER_ROUND]
            with forked(discord, folder) as bot:
                talking = await _until_a_random_point(discord, bot, guilds, insults, chance)
            await talking
            incidents = await records.incidents()
            now_saved = {(incident.id, incident.message_id) for incident in incidents}
            damage.saved_incidents_lost += len(saved - now_saved)
            saved = now_saved
            warned = {sent.channel.recipient for sent in discord.dms()}
            damage.dms_before_their_incident += len(warned - {i.member_id for i in incidents})
            pending = await records.rows("SELECT attempts FROM outbox")
            seen["kills with insults still unread"] += len(incidents) < len(insults)
            seen["kills with actions pending"] += bool(pending)
            seen["kills in the middle of an action"] += any(row.attempts for row in pending)
        await _run_until_settled(discord, records, len(insults))
        await _count(damage, discord, records, insults, saved)
        seen["insults"] = len(insults)
        seen["repeated DMs that a nonce stopped"] = discord.repeats["dm"]
        seen["repeated cards that a nonce stopped"] = discord.repeats["post"]
        assert not discord.rest.malformed
    return damage, seen


async def _run_until_settled(discord, records, incidents):
    with forked(discord, records.folder) as bot:
        await bot.ready()
        await until(lambda: records.settled(incidents))
        assert await bot.stop() == 0


async def _until_a_random_point(discord, bot, guilds, insults, chance):
    """Return during start-up, the recovery from the last kill, or new work."""
    if chance.random() < 0.2:
        talking = asyncio.create_task(_talk(discord, guilds, insults))
        await asyncio.sleep(chance.uniform(0, 0.5))
        return talking
    await bot.ready()
    # Every server is greeted, and every insult is owed a DM and a card.
    owed = len(discord.guilds) + 2 * (len(insults) + len(guilds) * INSULTS_PER_SERVER)
    target = chance.randrange(len(discord.sent), owed)
    talking = asyncio.create_task(_talk(discord, guilds, insults))
    await until(lambda: len(discord.sent) >= target)
    await asyncio.sleep(chance.uniform(0, 0.01))
    return talking


async def _talk(discord, guilds, insults):
    for guild in guilds * INSULTS_PER_SERVER:
        for _ in range(CHAT_PER_INSULT):
            discord.say(CHAT, channel=guild.general)
        author = world.MEMBER + 1 + len(insults)
        insults.append(int(discord.say(INSULT, author, guild.general)["id"]))
        await asyncio.sleep(0.01)


async def _count(damage, discord, records, insults, saved):
    incidents = await records.incidents()
    messages = {incident.message_id for incident in incidents}
    damage.saved_incidents_lost += len(saved - {(i.id, i.message_id) for i in incidents})
    damage.insults_without_an_incident = len(set(insults) - messages)
    damage.duplicate_incidents = len(incidents) - len(messages)
    dms = Counter(sent.channel.recipient for sent in discord.dms())
    cards = [sent.text for guild in discord.guilds for sent in discord.posts(guild.review)]
    for incident in incidents:
        its_cards = sum(f"/{incident.message_id}" in card for card in cards)
        damage.dms_sent_twice += dms[incident.member_id] > 1
        damage.dms_missing += not dms[incident.member_id]
        damage.cards_sent_twice += its_cards > 1
        damage.cards_missing += not its_cards
    checked = await records.rows("PRAGMA integrity_check")
    damage.integrity_errors = sum(line != "ok" for (line,) in checked)
