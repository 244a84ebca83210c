"""Loads the models once, in the process that bots are forked from. Only `forking` imports it."""

import os

os.environ["TOKENIZERS_PARALLELISM"] = "false"

import alembic.command  # noqa: F401

import bot.app  # noqa: F401
from detector import Detector

detector = Detector.load(slur_check=False, threads=1)
