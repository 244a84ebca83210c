"""Keeps the results in a Markdown page up to date, leaving the rest of the page alone."""

from pathlib import Path

from detector.errors import DetectorError

_START, _END = "<!-- results -->", "<!-- end of results -->"


def surroundings(page: Path) -> tuple[str, str]:
    """Return what stands before and after the results; without any, the whole page is before."""
    try:
        text = page.read_text(encoding="utf-8") if page.exists() else ""
    except (OSError, ValueError) as error:
        raise DetectorError(f"Cannot read the page {page}: {error}.") from error
    before, started, rest = text.partition(_START)
    _, ended, after = rest.partition(_END)
    if started and not ended:
        raise DetectorError(f"{page} has {_START} but no {_END} after it.")
    return before, after


def write_results(page: Path, results: str) -> None:
    """Replace the page's results, or add them at its end."""
    before, after = surroundings(page)
    parts = [before.rstrip(), _START, results, _END, after.strip()]
    page.write_text("\n\n".join(part for part in parts if part) + "\n", encoding="utf-8")
