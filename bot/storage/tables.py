"""The schema, the same on SQLite and PostgreSQL. Binary columns are encrypted or keyed hashes."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    TypeDecorator,
    text,
)


class Moment(TypeDecorator[datetime]):
    """An aware time, stored as UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


# SQLite numbers rows only for a column declared exactly INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")
Name = String(16)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _partial(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


def _incident() -> ForeignKey:
    return ForeignKey("incidents.id", ondelete="CASCADE")


# What all processes share: the key's fingerprint and any pause in DMs.
bot_state = Table(
    "bot_state",
    metadata,
    Column("name", String(32), primary_key=True),
    Column("value", JSON),
)

guilds = Table(
    "guilds",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("settings", LargeBinary),
    Column("joined_at", Moment),
    Column("left_at", Moment),
    # The newest message that was read; catching up starts here.
    Column("read_up_to", BigInteger),
)

settings_log = Table(
    "settings_log",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
    Column("at", Moment, nullable=False),
    Column("actor_id", BigInteger, index=True),
    Column("setting", String(32), nullable=False),
    Column("change", LargeBinary, nullable=False),
    Index(None, "guild_id", "id"),
)

incidents = Table(
    "incidents",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
    Column("channel_id", BigInteger, nullable=False),
    # A thread's channel, or a channel's category.
    Column("parent_id", BigInteger),
    Column("message_id", BigInteger, nullable=False, index=True),
    Column("member_id", BigInteger, nullable=False),
    Column("top_role_id", BigInteger),
    Column("created_at", Moment, nullable=False),
    Column("origin", Name, nullable=False),
    Column("webhook", Boolean, nullable=False),
    Column("observed", Boolean, nullable=False),
    Column("reported", Boolean, nullable=False),
    Column("category", Name),
    Column("action", Name, nullable=False),
    Column("hate", Float, nullable=False),
    Column("offensive", Float, nullable=False),
    Column("targeted", Float, nullable=False),
    Column("slur", Boolean, nullable=False),
    Column("severity", Integer, nullable=False),
    Column("status", Name, nullable=False),
    Column("fate", Name, nullable=False),
    Column("dm_state", Name, nullable=False),
    # The text, the author's name and the flagged words.
    Column("content", LargeBinary),
    # Apart from the content, because it is another member's to erase.
    Column("reply_member_id", BigInteger),
    Column("reply_text", LargeBinary),
    # The newest version of the message that was read, to tell an edit from a replay.
    Column("version_hash", LargeBinary),
    Column("version_at", Moment, nullable=False),
    Column("decided_by", BigInteger),
    Column("decided_at", Moment),
    Column("appealed_at", Moment),
    Column("timeout_until", Moment),
    Column("burst_id", BigInteger),
    Column("dm_channel_id", BigInteger),
    Column("dm_message_id", BigInteger),
    Column("card_channel_id", BigInteger),
    Column("card_message_id", BigInteger),
    Index(None, "guild_id", "id"),
    Index(None, "guild_id", "created_at"),
    Index(None, "guild_id", "channel_id", "id"),
    Index(None, "guild_id", "status", "id"),
    Index(None, "guild_id", "status", "severity", "id"),
    Index(None, "guild_id", "category", "status", "id"),
    Index(None, "member_id", "guild_id", "id"),
    _partial("ix_incidents_parent", "guild_id", "parent_id", "id", where="parent_id IS NOT NULL"),
    _partial("ix_incidents_unexpired", "guild_id", "created_at", where="content IS NOT NULL"),
    _partial("ix_incidents_burst", "burst_id", "id", where="burst_id IS NOT NULL"),
    _partial("ix_incidents_reply", "reply_member_id", where="reply_member_id IS NOT NULL"),
    _partial("ix_incidents_decider", "decided_by", where="decided_by IS NOT NULL"),
    _partial(
        "ix_incidents_decided",
        "member_id",
        "guild_id",
        "decided_at",
        where="decided_at IS NOT NULL",
    ),
    # An erased incident's number must not pass to another, or old buttons would act on it.
    sqlite_autoincrement=True,
)

incident_words = Table(
    "incident_words",
    metadata,
    Column("incident_id", BigInteger, _incident(), primary_key=True),
    Column("word_hash", LargeBinary, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
    Index(None, "guild_id", "word_hash", "incident_id"),
)

# Decisions, notes, appeals and reports.
events = Table(
    "events",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("incident_id", BigInteger, _incident(), nullable=False, index=True),
    Column("kind", Name, nullable=False),
    Column("at", Moment, nullable=False),
    Column("actor_id", BigInteger),
    Column("note", LargeBinary),
    Index(None, "actor_id", "kind", "at"),
)

bursts = Table(
    "bursts",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("last_at", Moment, nullable=False),
    Column("card_channel_id", BigInteger),
    Column("card_message_id", BigInteger),
    Index(None, "guild_id", "last_at"),
    sqlite_autoincrement=True,
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
    Column("kind", Name, nullable=False),
    Column("incident_id", BigInteger, _incident(), index=True),
    Column("details", LargeBinary, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("first_tried_at", Moment),
    Column("attempts", Integer, nullable=False),
    Index(None, "guild_id", "due_at", "id"),
    sqlite_autoincrement=True,
)

dm_opt_outs = Table(
    "dm_opt_outs",
    metadata,
    Column("member_id", BigInteger, primary_key=True, autoincrement=False),
)

# People whom the bot has written to lately, and who so cost nothing from the DM budget.
dm_recipients = Table(
    "dm_recipients",
    metadata,
    Column("member_id", BigInteger, primary_key=True, autoincrement=False),
    Column("tried_at", Moment, nullable=False),
    Column("closed", Boolean, nullable=False),
)

# The last day's warnings, for the cooldown and the budget. Erasure blanks the member.
dm_log = Table(
    "dm_log",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
    Column("member_id", BigInteger),
    Column("at", Moment, nullable=False),
    Column("first_contact", Boolean, nullable=False),
    Index(None, "member_id", "at"),
    Index(None, "first_contact", "at"),
)

daily_totals = Table(
    "daily_totals",
    metadata,
    Column("guild_id", BigInteger, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("metric", Name, primary_key=True),
    Column("total", BigInteger, nullable=False),
)

word_totals = Table(
    "word_totals",
    metadata,
    Column("guild_id", BigInteger, primary_key=True),
    # The month's first day.
    Column("month", Date, primary_key=True),
    Column("category", Name, primary_key=True),
    Column("word_hash", LargeBinary, primary_key=True),
    Column("word", LargeBinary, nullable=False),
    Column("flagged", BigInteger, nullable=False),
    Column("dismissed", BigInteger, nullable=False),
    # The row expires with the text of the last incident that it counts.
    Column("last_at", Moment, nullable=False),
    Index(None, "guild_id", "month", "category", "flagged"),
    Index(None, "guild_id", "month", "dismissed"),
)
