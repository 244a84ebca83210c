"""The picture in /stats: incidents a day, stacked by category."""

import io
from collections.abc import Mapping, Sequence
from datetime import date

_BACKGROUND = "#2b2d31"
_INK = "#dbdee1"
_GRID = "#44474e"
# Okabe and Ito's palette, which survives colour blindness.
_COLOURS = ("#d55e00", "#56b4e9", "#f0e442", "#cc79a7", "#009e73")
_MOST_DATE_LABELS = 5


def draw_chart(days: Sequence[date], series: Mapping[str, Sequence[int]]) -> bytes:
    """Return a PNG, legible at a phone's width, with a bar a day and a colour a series."""
    # matplotlib costs a second and 30 MB, so only a bot that is asked for a chart pays.
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, StrMethodFormatter

    figure = Figure(figsize=(6.4, 3.8), dpi=125, facecolor=_BACKGROUND)
    axes = figure.add_axes((0.13, 0.12, 0.82, 0.66), facecolor=_BACKGROUND)
    stacked = [0] * len(days)
    for (name, counts), colour in zip(series.items(), _COLOURS, strict=False):
        if shown := [day for day, count in enumerate(counts) if count]:
            heights = [counts[day] for day in shown]
            axes.bar(
                shown, heights, bottom=[stacked[day] for day in shown], color=colour, label=name
            )
            stacked = [below + count for below, count in zip(stacked, counts, strict=True)]

    figure.text(0.03, 0.91, "Incidents a day (UTC)", color=_INK, size=15, weight="bold")
    if any(stacked):
        figure.legend(
            loc="upper left",
            bbox_to_anchor=(0.01, 0.91),
            ncols=len(series),
            frameon=False,
            labelcolor=_INK,
            fontsize=12,
            handlelength=0.8,
            handletextpad=0.4,
            columnspacing=0.9,
        )
    else:
        figure.text(0.54, 0.45, "No incidents", color=_INK, size=15, ha="center")

    labelled = range(len(days) - 1, -1, -((len(days) - 1) // _MOST_DATE_LABELS + 1))
    axes.set_xticks(labelled, [f"{days[day].day} {days[day]:%b}" for day in labelled])
    axes.set_xlim(-0.6, len(days) - 0.4)
    axes.set_ylim(0, max(*stacked, 1) * 1.05)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.tick_params(colors=_INK, labelsize=13, length=0, pad=6)
    axes.grid(axis="y", color=_GRID)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)

    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()
