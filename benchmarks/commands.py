"""Every command on a small and a large log, through the real bot: python -m benchmarks.commands"""

import argparse
import asyncio
import os
import random
import sqlite3
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, closing
from datetime import timedelta
from functools import cache
from pathlib import Path
from subprocess import DEVNULL

import psutil
import simcord
from discord import app_commands

from bot.app import open_client
from bot.config import Config
from bot.gateway.commands.buttons import CommandButton
from bot.gateway.interactions import NoteForm
from bot.paths import DATABASE_FILE
from detector import Category, Detector
from tests.bot.seeding import row
from tests.bot.server import HARMLESS, INSULT, Server, shown
from tests.bot.using import press, report, run, suggest
from tests.loopback.process import EXECUTABLE

DAYS = 80
STATUSES = {"upheld": 50, "dismissed": 20, "open": 20, "corrected": 9.9, "appealed": 0.1}
CATEGORIES = {Category.INSULT: 80, Category.HATE: 15, Category.SWEARING: 5}
CHANNELS = 20
OWN_INCIDENTS = 20
ROUNDS, REPEATS = 3, 3


def seed(folder, cipher, size, server, people):
    """Fill one server's log. Members and vocabulary grow with it; `people` have a fixed share."""
    rng, guild_id, now = random.Random(0), server.guild.id, server.env.now().replace(tzinfo=None)
    owners = rng.sample(range(size), OWN_INCIDENTS * len(people))
    owner_of = {n: people[i % len(people)].id for i, n in enumerate(owners)}
    daily, words = Counter(), Counter()
    word_hash = cache(lambda word: cipher.digest(guild_id, word))

    @cache
    def template(word, category):
        return row(cipher, guild_id, f"honestly, nobody here needs such a {word}", category)

    def incident(n):
        at = now - timedelta(days=DAYS) * (1 - n / size) - timedelta(hours=1)
        word = f"word{int(rng.paretovariate(0.7))}"
        [category] = rng.choices(list(CATEGORIES), CATEGORIES.values())
        [status] = rng.choices(list(STATUSES), STATUSES.values())
        decided = status in ("upheld", "dismissed")
        for metric in ("incidents", category, *[status][:decided]):
            daily[at.date().isoformat(), metric] += 1
        words[at.date().replace(day=1).isoformat(), category, word, status == "dismissed"] += 1
        # One member, alice, has a hundredth of the log.
        others = server.alice.id if n % 100 == 0 else 1 + rng.randrange(size // 10)
        stamp = at.isoformat(" ", "microseconds")
        return word, template(word, category) | {
            "id": n + 1,
            "message_id": n + 1,
            "member_id": owner_of.get(n, others),
            "channel_id": server.general.id + rng.randrange(CHANNELS) * 2**40,
            "severity": template(word, category)["severity"] + rng.randrange(40),
            "status": status,
            "created_at": stamp,
            "version_at": stamp,
            "decided_by": server.mod.id if decided else None,
            "decided_at": stamp if decided else None,
        }

    with closing(sqlite3.connect(folder / DATABASE_FILE)) as db, db:
        db.execute("PRAGMA cache_size = -500000")
        for start in range(0, size, 10_000):
            batch = [incident(n) for n in range(start, min(start + 10_000, size))]
            names = list(batch[0][1])
            insert = f"INSERT INTO incidents ({','.join(names)}) VALUES (:{',:'.join(names)})"
            db.executemany(insert, (one for _, one in batch))
            db.executemany(
                "INSERT INTO incident_words (incident_id, word_hash, guild_id) VALUES (?, ?, ?)",
                ((one["id"], word_hash(word), guild_id) for word, one in batch),
            )
        db.execute(
            "INSERT INTO events (incident_id, kind, at, actor_id) "
            "SELECT id, status, decided_at, decided_by FROM incidents WHERE decided_by"
        )
        db.executemany(
            "INSERT INTO daily_totals (guild_id, day, metric, total) VALUES (?, ?, ?, ?)",
            ((guild_id, *key, total) for key, total in daily.items()),
        )
        db.executemany(
            "INSERT INTO word_totals "
            "(guild_id, month, category, word_hash, word, flagged, dismissed, last_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "flagged = flagged + excluded.flagged, dismissed = dismissed + excluded.dismissed",
            (
                (guild_id, month, kind, word_hash(w), cipher.encrypt(w), n, n * cleared, str(now))
                for (month, kind, w, cleared), n in words.items()
            ),
        )


class Stopwatch:
    """Times the bot's own handlers, since simcord's waiting would flatter every ratio."""

    def __init__(self):
        self.last = (0.0, 0.0)
        for owner, name in (
            (app_commands.CommandTree, "_call"),
            (CommandButton, "callback"),
            (NoteForm, "on_submit"),
        ):
            setattr(owner, name, self._timed(getattr(owner, name)))

    def _timed(self, handler):
        async def timed(*arguments):
            wall, cpu = time.perf_counter(), time.process_time()
            await handler(*arguments)
            self.last = (time.perf_counter() - wall, time.process_time() - cpu)

        return timed


def cases(server, size, person):
    """Each case is a coroutine function whose last interaction is the one that is timed."""
    admin, general = server.admin, server.general

    def command(name, user=admin, *labels, **options):
        async def case():
            message = await run(user, name, **options)
            for label in labels:
                message = await press(user, message, label)
            assert "went wrong" not in shown(message), name

        return case

    async def reporting():
        await report(person, await server.say(HARMLESS, server.bob))

    month_ago = str(server.env.now().date() - timedelta(days=30))
    rare = {"channel": general, "category": "hate", "status": "corrected", "word": "word2"}
    return {
        "/setup": command("setup", review_channel=server.review),
        "/doctor": command("doctor"),
        "/settings show": command("settings show"),
        "/settings log": command("settings log"),
        "/settings detection": command("settings detection", sensitivity="normal"),
        "/settings override": command("settings override", channel=general, hate="warn"),
        "/settings exempt": command("settings exempt", role=server.mod_role),
        "/settings unexempt": command("settings unexempt", role=server.mod_role),
        "/settings rule": command("settings rule", text="Be kind"),
        "/settings retention": command("settings retention", days=90),
        "/settings removal": command("settings removal", action="off"),
        "/settings timeouts": command("settings timeouts", ladder="off"),
        "/words allow": command("words allow", words="broccoli"),
        "/words block": command("words block", words="broccoli"),
        "/words list": command("words list"),
        "/words remove": command("words remove", words="broccoli"),
        "/check": command("check", text=INSULT),
        "/preview": command("preview", channel=server.guild.channels["chat"]),
        "/queue": command("queue"),
        "/queue, Next": command("queue", admin, "Next"),
        "/incidents list": command("incidents list"),
        "/incidents list, Older": command("incidents list", admin, "Older"),
        "/incidents list member": command("incidents list", member=server.alice),
        "/incidents list channel": command("incidents list", channel=general),
        "/incidents list category": command("incidents list", category="hate"),
        "/incidents list status": command("incidents list", status="appealed"),
        "/incidents list word": command("incidents list", word="word1"),
        "/incidents list until": command("incidents list", until=month_ago),
        "/incidents list, four filters": command("incidents list", **rare),
        "/incidents show": command("incidents show", number=size - 99),
        "/incidents show, Full history": command("incidents show", admin, "Full history", number=1),
        "/incidents export": command("incidents export"),
        "/stats": command("stats", days=90),
        "autocomplete word": lambda: suggest(admin, "incidents list", "word"),
        "autocomplete number": lambda: suggest(admin, "incidents show", "number"),
        "/mydata": command("mydata", person),
        "/mydata, Export": command("mydata", person, "Export"),
        "/mydata, Erase": command("mydata", person, "Erase", "Erase my data"),
        "Report to moderators": reporting,
    }


def shell(folder, *arguments):
    """Seconds and peak MiB of `reconsider incidents`, with its output thrown away."""
    start, peak = time.perf_counter(), 0
    command = [EXECUTABLE, "incidents", *arguments]
    home = os.environ | {"RECONSIDER_HOME": str(folder)}
    with psutil.Popen(command, env=home, stdout=DEVNULL, stderr=DEVNULL) as child:
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.02)
    assert child.returncode == 0, arguments
    return f"{time.perf_counter() - start:.1f} s, {peak / 2**20:.0f} MiB"


async def measure(sizes, root):
    detector, stopwatch = Detector.load(threads=1), Stopwatch()
    times = defaultdict(lambda: defaultdict(list))
    async with AsyncExitStack() as stack:

        def client(size):
            return stack.enter_async_context(open_client(Config(), detector, root / str(size)))

        env = await stack.enter_async_context(simcord.run(await client(0), settle_timeout=60))
        server = Server(env, None)
        people = [server.member(f"member{n}") for n in range(ROUNDS * REPEATS)]
        chat = server.guild.create_text_channel("chat")
        await server.flood([(server.bob, f"{HARMLESS} {'!' * n}") for n in range(100)], chat)
        for size in sizes:
            seed(root / str(size), (await client(size)).storage.cipher, size, server, people)
        for turn in range(ROUNDS):
            for size in sizes:
                await env.restart_bot(await client(size))
                for person in people[turn::ROUNDS]:
                    for name, case in cases(server, size, person).items():
                        # A restart after an erasure would begin by rebuilding the large file.
                        if "Erase" not in name or turn == ROUNDS - 1:
                            await case()
                            times[name][size].append(stopwatch.last)
        await env.shutdown()
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs=2, type=int, default=[10_000, 1_000_000])
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as root:
        print_commands(asyncio.run(measure(sizes, Path(root))), sizes)
        folders = [Path(root, str(size)) for size in sizes]
        print(f"\n| `reconsider incidents` | {sizes[0]:,} | {sizes[1]:,} |\n|---|--:|--:|")
        for arguments in (["list"], ["export"], ["erase", "1", "--yes"]):
            print(f"| {arguments[0]} |", *(f"{shell(one, *arguments)} |" for one in folders))
        files = ((one / DATABASE_FILE).stat().st_size / 2**20 for one in folders)
        print("| (database file) |", *(f"{size:.0f} MiB |" for size in files))


def print_commands(times, sizes):
    small, large = sizes
    print(f"| Command | {small:,} (ms) | {large:,} (ms) | Ratio | CPU ratio |")
    print("|---|--:|--:|--:|--:|")
    for name, by_size in times.items():
        few, many = (1000 * min(wall for wall, _ in by_size[size]) for size in sizes)
        few_cpu, many_cpu = (min(cpu for _, cpu in by_size[size]) for size in sizes)
        print(f"| {name} | {few:.1f} | {many:.1f} | {many / few:.2f} | {many_cpu / few_cpu:.2f} |")


if __name__ == "__main__":
    main()
