"""Carrying out the outbox's jobs. Any of them may run again after a crash, to the same effect."""
