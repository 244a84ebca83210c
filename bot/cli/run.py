"""reconsider run"""

import asyncio
import logging
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.loading import load_detector
from bot.errors import UserError


def command(
    config_path: Annotated[
        Path | None,
        typer.Option(
            "--config",
            help="A config.toml to use in place of the data folder's or the project's.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Moderate Discord servers until stopped.

    The token is DISCORD_TOKEN, in the environment or in a .env file. Ctrl+C or SIGTERM stops the
    bot once it has read what is queued.
    """
    from bot import app, environment
    from bot.config import load_config
    from bot.gateway.connection import NO_TOKEN
    from bot.paths import config_file, data_folder

    config_path = config_path or config_file()
    config = load_config(config_path)
    if (token := environment.discord_token()) is None:
        raise UserError(NO_TOKEN)
    folder, url = data_folder(), environment.database_url()
    asyncio.run(app.check_storage(config, folder, url))
    detector = load_detector(
        slur_check=config.detector.slur_check, threads=config.detector.threads or None
    )
    _start_logging().info("Settings: %s. Data: %s.", config_path, folder)
    asyncio.run(app.run(config, token, detector, folder, url))


def _start_logging() -> logging.Logger:
    logging.basicConfig(format="%(asctime)s %(levelname)-7s %(message)s", level=logging.WARNING)
    # discord.py is never let down to DEBUG, where it writes members' text.
    logging.getLogger("discord.client").addFilter(lambda record: "voice" not in record.getMessage())
    log = logging.getLogger("bot")
    log.setLevel(logging.INFO)
    return log
