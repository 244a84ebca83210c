"""Report to moderators, in a message's Apps menu."""

import discord
from discord import app_commands

from bot.errors import UserError
from bot.gateway.commands.gate import Access
from bot.gateway.extract import post_from
from bot.gateway.interactions import Interaction, NoteForm, tell

REPORTS = 5
WITHIN_SECONDS = 10 * 60


def build() -> app_commands.ContextMenu:
    """The menu item. Its limit is kept in memory, so that erasing one's data does not reset it."""

    @app_commands.guild_only()
    @app_commands.checks.cooldown(REPORTS, WITHIN_SECONDS, key=lambda i: (i.guild_id, i.user.id))
    async def report(interaction: Interaction, message: discord.Message) -> None:
        if (post := post_from(message, keep_empty=True)) is None:
            raise UserError("Only what members post can be reported here. Please ask a moderator.")
        if post.member_id == interaction.user.id:
            raise UserError("That is your own message. You can edit or delete it.")

        async def send(submission: Interaction, reason: str) -> None:
            await submission.client.intake.report(post, submission.user.id, reason or None)
            # The same answer whether or not it was already flagged, which is not theirs to know.
            await tell(
                submission,
                "Thank you. The moderators have your report. Only they can see who sent it.",
            )

        label = "What is wrong with it? (optional)"
        form = NoteForm("Report to moderators", label, send, required=False)
        await interaction.response.send_modal(form)

    return app_commands.ContextMenu(
        name="Report to moderators", callback=report, extras={"access": Access.ANYONE, "form": True}
    )
