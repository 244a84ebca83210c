"""Keeps members' text from running as a formula when a CSV file is opened."""

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def safe_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would evaluate."""
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(FORMULA_STARTS)
    return f"'{text}" if risky else text
