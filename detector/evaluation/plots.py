"""The plots of docs/evaluation.md."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, PercentFormatter

from detector.evaluation.bench import Bench, judge
from detector.evaluation.measures import STILL_FLAGGED, is_hateful, labelled_rightly
from detector.evaluation.table import Line

_COLOURS = ("#0072b2", "#e69f00", "#999999")
_MOST_ALARMS = 100


def draw(bench: Bench, lines: Sequence[Line], folder: Path) -> dict[str, Path]:
    """Write each plot that the split has data for, and return the files by title."""
    names = [system.name for system in bench.systems]
    figures = {}
    if cases := bench.rows("eval/hatecheck"):
        figures["trade-off", "Hate warned against false alarms"] = _trade_off(bench)
        by_kind = {
            kind: line
            for kind in dict.fromkeys(row.orig["functionality"] for row in cases)
            for line in bench.rate(
                kind,
                [row for row in cases if row.orig["functionality"] == kind],
                outcome=labelled_rightly,
            )
        }
        figures["hatecheck", "HateCheck: right on hateful (_h) and other (_nh) cases"] = _bars(
            by_kind, names
        )
    if survivals := [line for line in lines if line.name.startswith(STILL_FLAGGED)]:
        by_kind = {line.name.removeprefix(STILL_FLAGGED): line for line in survivals}
        figures["evasions", "Flagged messages still flagged in disguise"] = _bars(by_kind, names)
    folder.mkdir(parents=True, exist_ok=True)
    files = {}
    for (name, title), figure in figures.items():
        figure.suptitle(title)
        figure.legend(loc="outside lower center", ncols=len(names), frameon=False)
        figure.axes[0].spines[["top", "right"]].set_visible(False)
        files[title] = folder / f"{name}.png"
        figure.savefig(files[title], dpi=110, metadata={"Software": None})
    return files


def _bars(lines: dict[str, Line], names: Sequence[str]) -> Figure:
    figure = Figure(figsize=(8, 1.4 + 0.34 * len(lines)), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / len(names)
    for column, (name, colour) in enumerate(zip(names, _COLOURS, strict=False)):
        found = [line.estimates.get(name, (np.nan,) * 4) for line in lines.values()]
        values, lows, highs, _ = np.array(found).T
        axes.barh(
            np.arange(len(lines)) - 0.4 + height * (column + 0.5),
            values,
            height,
            xerr=np.abs([values - lows, highs - values]),
            error_kw={"elinewidth": 0.6, "ecolor": "#444444"},
            color=colour,
            label=name,
        )
    axes.set_yticks(range(len(lines)), list(lines))
    axes.set(xlim=(0, 1), ylim=(len(lines) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _trade_off(bench: Bench) -> Figure:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    hateful = [row for row in bench.rows("eval/hatecheck") if is_hateful(row)]
    for system, colour in zip(bench.systems, _COLOURS, strict=False):
        chat = [verdict.abusive for _, verdict in judge(system, bench.rows("eval/discord_chat"))]
        hate = np.array([verdict.abusive for _, verdict in judge(system, hateful)])
        cuts = np.sort(chat)[::-1][: 1 + len(chat) * _MOST_ALARMS // 1000]
        alarms = 1000 * np.arange(1, len(cuts) + 1) / len(chat)
        caught = [(hate >= cut).mean() for cut in cuts]
        axes.step(alarms, caught, where="post", color=colour, label=system.name)
    axes.set(xscale="log", xlim=(0.1, _MOST_ALARMS), ylim=(0, 1))
    axes.set(xlabel="Discord messages over the cut, per 1,000", ylabel="Hateful cases over the cut")
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    return figure
