"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    """Create every table."""
    op.create_table(
        "bot_state",
        sa.Column("name", sa.String(length=32), nullable=False),
        sa.Column("value", sa.JSON()),
        sa.PrimaryKeyConstraint("name", name="pk_bot_state"),
    )
    op.create_table(
        "bursts",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("last_at", sa.DateTime(), nullable=False),
        sa.Column("card_channel_id", sa.BigInteger()),
        sa.Column("card_message_id", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id", name="pk_bursts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_bursts_guild_id_last_at", "bursts", ["guild_id", "last_at"])
    op.create_table(
        "daily_totals",
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("metric", sa.String(length=16), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("guild_id", "day", "metric", name="pk_daily_totals"),
    )
    op.create_table(
        "dm_log",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("member_id", sa.BigInteger()),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("first_contact", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_dm_log"),
    )
    op.create_index("ix_dm_log_first_contact_at", "dm_log", ["first_contact", "at"])
    op.create_index("ix_dm_log_member_id_at", "dm_log", ["member_id", "at"])
    op.create_table(
        "dm_opt_outs",
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("member_id", name="pk_dm_opt_outs"),
    )
    op.create_table(
        "dm_recipients",
        sa.Column("member_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("tried_at", sa.DateTime(), nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("member_id", name="pk_dm_recipients"),
    )
    op.create_table(
        "guilds",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("settings", sa.LargeBinary()),
        sa.Column("joined_at", sa.DateTime()),
        sa.Column("left_at", sa.DateTime()),
        sa.Column("read_up_to", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id", name="pk_guilds"),
    )
    op.create_table(
        "incidents",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("parent_id", sa.BigInteger()),
        sa.Column("message_id", sa.BigInteger(), nullable=False),
        sa.Column("member_id", sa.BigInteger(), nullable=False),
        sa.Column("top_role_id", sa.BigInteger()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("origin", sa.String(length=16), nullable=False),
        sa.Column("webhook", sa.Boolean(), nullable=False),
        sa.Column("observed", sa.Boolean(), nullable=False),
        sa.Column("reported", sa.Boolean(), nullable=False),
        sa.Column("category", sa.String(length=16)),
        sa.Column("action", sa.String(length=16), nullable=False),
        sa.Column("hate", sa.Float(), nullable=False),
        sa.Column("offensive", sa.Float(), nullable=False),
        sa.Column("targeted", sa.Float(), nullable=False),
        sa.Column("slur", sa.Boolean(), nullable=False),
        sa.Column("severity", sa.Integer(), nullable=False),
        sa.Column("status", sa.String(length=16), nullable=False),
        sa.Column("fate", sa.String(length=16), nullable=False),
        sa.Column("dm_state", sa.String(length=16), nullable=False),
        sa.Column("content", sa.LargeBinary()),
        sa.Column("reply_member_id", sa.BigInteger()),
        sa.Column("reply_text", sa.LargeBinary()),
        sa.Column("version_hash", sa.LargeBinary()),
        sa.Column("version_at", sa.DateTime(), nullable=False),
        sa.Column("decided_by", sa.BigInteger()),
        sa.Column("decided_at", sa.DateTime()),
        sa.Column("appealed_at", sa.DateTime()),
        sa.Column("timeout_until", sa.DateTime()),
        sa.Column("burst_id", sa.BigInteger()),
        sa.Column("dm_channel_id", sa.BigInteger()),
        sa.Column("dm_message_id", sa.BigInteger()),
        sa.Column("card_channel_id", sa.BigInteger()),
        sa.Column("card_message_id", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id", name="pk_incidents"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_incidents_burst",
        "incidents",
        ["burst_id", "id"],
        sqlite_where=sa.text("burst_id IS NOT NULL"),
        postgresql_where=sa.text("burst_id IS NOT NULL"),
    )
    op.create_index(
        "ix_incidents_decided",
        "incidents",
        ["member_id", "guild_id", "decided_at"],
        sqlite_where=sa.text("decided_at IS NOT NULL"),
        postgresql_where=sa.text("decided_at IS NOT NULL"),
    )
    op.create_index(
        "ix_incidents_decider",
        "incidents",
        ["decided_by"],
        sqlite_where=sa.text("decided_by IS NOT NULL"),
        postgresql_where=sa.text("decided_by IS NOT NULL"),
    )
    op.create_index(
        "ix_incidents_guild_id_category_status_id",
        "incidents",
        ["guild_id", "category", "status", "id"],
    )
    op.create_index(
        "ix_incidents_guild_id_channel_id_id", "incidents", ["guild_id", "channel_id", "id"]
    )
    op.create_index("ix_incidents_guild_id_created_at", "incidents", ["guild_id", "created_at"])
    op.create_index("ix_incidents_guild_id_id", "incidents", ["guild_id", "id"])
    op.create_index("ix_incidents_guild_id_status_id", "incidents", ["guild_id", "status", "id"])
    op.create_index(
        "ix_incidents_guild_id_status_severity_id",
        "incidents",
        ["guild_id", "status", "severity", "id"],
    )
    op.create_index(
        "ix_incidents_member_id_guild_id_id", "incidents", ["member_id", "guild_id", "id"]
    )
    op.create_index("ix_incidents_message_id", "incidents", ["message_id"])
    op.create_index(
        "ix_incidents_parent",
        "incidents",
        ["guild_id", "parent_id", "id"],
        sqlite_where=sa.text("parent_id IS NOT NULL"),
        postgresql_where=sa.text("parent_id IS NOT NULL"),
    )
    op.create_index(
        "ix_incidents_reply",
        "incidents",
        ["reply_member_id"],
        sqlite_where=sa.text("reply_member_id IS NOT NULL"),
        postgresql_where=sa.text("reply_member_id IS NOT NULL"),
    )
    op.create_index(
        "ix_incidents_unexpired",
        "incidents",
        ["guild_id", "created_at"],
        sqlite_where=sa.text("content IS NOT NULL"),
        postgresql_where=sa.text("content IS NOT NULL"),
    )
    op.create_table(
        "settings_log",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor_id", sa.BigInteger()),
        sa.Column("setting", sa.String(length=32), nullable=False),
        sa.Column("change", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_settings_log"),
    )
    op.create_index("ix_settings_log_actor_id", "settings_log", ["actor_id"])
    op.create_index("ix_settings_log_guild_id_id", "settings_log", ["guild_id", "id"])
    op.create_table(
        "word_totals",
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("month", sa.Date(), nullable=False),
        sa.Column("category", sa.String(length=16), nullable=False),
        sa.Column("word_hash", sa.LargeBinary(), nullable=False),
        sa.Column("word", sa.LargeBinary(), nullable=False),
        sa.Column("flagged", sa.BigInteger(), nullable=False),
        sa.Column("dismissed", sa.BigInteger(), nullable=False),
        sa.Column("last_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint(
            "guild_id", "month", "category", "word_hash", name="pk_word_totals"
        ),
    )
    op.create_index(
        "ix_word_totals_guild_id_month_category_flagged",
        "word_totals",
        ["guild_id", "month", "category", "flagged"],
    )
    op.create_index(
        "ix_word_totals_guild_id_month_dismissed", "word_totals", ["guild_id", "month", "dismissed"]
    )
    op.create_table(
        "events",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("incident_id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor_id", sa.BigInteger()),
        sa.Column("note", sa.LargeBinary()),
        sa.ForeignKeyConstraint(
            ["incident_id"], ["incidents.id"], name="fk_events_incident_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_events"),
    )
    op.create_index("ix_events_actor_id_kind_at", "events", ["actor_id", "kind", "at"])
    op.create_index("ix_events_incident_id", "events", ["incident_id"])
    op.create_table(
        "incident_words",
        sa.Column("incident_id", sa.BigInteger(), nullable=False),
        sa.Column("word_hash", sa.LargeBinary(), nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["incident_id"],
            ["incidents.id"],
            name="fk_incident_words_incident_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("incident_id", "word_hash", name="pk_incident_words"),
    )
    op.create_index(
        "ix_incident_words_guild_id_word_hash_incident_id",
        "incident_words",
        ["guild_id", "word_hash", "incident_id"],
    )
    op.create_table(
        "outbox",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("incident_id", sa.BigInteger()),
        sa.Column("details", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("first_tried_at", sa.DateTime()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["incident_id"], ["incidents.id"], name="fk_outbox_incident_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_guild_id_due_at_id", "outbox", ["guild_id", "due_at", "id"])
    op.create_index("ix_outbox_incident_id", "outbox", ["incident_id"])
