"""The Reconsider Discord bot."""
