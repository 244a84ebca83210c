"""The fair queue."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.moderation.posts import Deletion
from bot.scoring import BATCH_ITEMS, FairQueue


def test_a_quiet_server_is_in_the_next_batch_however_long_the_flood():
    queue = FairQueue(5000)
    dropped = [queue.put(Deletion(1, number)) for number in range(6000)]
    assert queue.put(Deletion(2, 0)).guild_id == 1

    batch = queue.take()
    assert sum(item is not None for item in dropped) == 1000
    assert len(batch) == BATCH_ITEMS
    assert Deletion(2, 0) in batch


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(st.lists(st.integers(0, 4), max_size=60), st.integers(1, 12))
def test_every_item_is_served_in_order_or_reported_dropped(guilds, capacity):
    queue = FairQueue(capacity)
    items = [Deletion(guild, number) for number, guild in enumerate(guilds)]
    dropped = [gone for item in items if (gone := queue.put(item))]
    assert len(queue) == min(capacity, len(items))

    served = queue.take()
    assert Counter(served + dropped) == Counter(items)
    for guild in set(guilds):
        order = [item.message_id for item in served if item.guild_id == guild]
        assert order == sorted(order)
        assert len(order) >= min(guilds.count(guild), capacity // len(set(guilds)))
