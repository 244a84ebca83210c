"""The bot's one user-facing exception."""


class UserError(Exception):
    """A fault that the user can mend; the message says how, in one line."""
