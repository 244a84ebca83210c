"""What is said when a command or click fails."""

from bot.storage import StorageError, member_data
from tests.bot.using import read


async def test_a_database_fault_shows_members_nothing_of_the_operators_network(
    server, monkeypatch, caplog
):
    async def unreachable(*_):
        raise StorageError("The database cannot be reached: no route to db.internal.")

    monkeypatch.setattr(member_data, "count", unreachable)
    told = await read(server.alice, "mydata")

    assert "try again later" in told
    assert "db.internal" not in told
    assert "db.internal" in caplog.text
