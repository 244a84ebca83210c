"""A simulated Discord server in the terminal, around the real bot."""
