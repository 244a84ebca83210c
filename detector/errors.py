"""The detector's one exception."""


class DetectorError(Exception):
    """A fault that the user can mend; the message says how."""
