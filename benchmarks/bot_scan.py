"""Time `reconsider scan`, and take its peak memory, on one file and on one ten times larger.

python -m benchmarks.bot_scan FILE
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.bot_rig import ONE_THREAD, arguments, chat
from bot.cli.scan import BATCH_ROWS
from tests.loopback.process import EXECUTABLE


@dataclass(frozen=True)
class Scan:
    """The `sustained` times leave out start-up and the first `BATCH_ROWS` messages."""

    seconds: float
    sustained_seconds: float
    sustained_cpu_seconds: float
    peak_mib: float


def scan(texts: Iterable[str]) -> Scan:
    """Run the command on a file of these texts."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "messages.jsonl"
        with path.open("w") as file:
            file.writelines(json.dumps({"text": text}) + "\n" for text in texts)
        start = time.monotonic()
        with subprocess.Popen(
            [EXECUTABLE, "scan", path, "--format", "jsonl"],
            env=os.environ | ONE_THREAD,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as child:
            process = psutil.Process(child.pid)
            for number, _ in enumerate(child.stdout, 1):
                last = time.monotonic()
                if number == BATCH_ROWS:
                    warm, warm_cpu = last, sum(process.cpu_times()[:2])
                if number % BATCH_ROWS == 0:
                    cpu = sum(process.cpu_times()[:2])
            _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit("reconsider scan failed.")
    return Scan(time.monotonic() - start, last - warm, cpu - warm_cpu, usage.ru_maxrss / 1024)


def main() -> None:
    """Print both runs and their ratios."""
    parser = arguments(__doc__)
    parser.add_argument("--messages", type=int, default=20_000, help="in the smaller file")
    options = parser.parse_args()
    sizes = (options.messages, 10 * options.messages)
    small, large = (scan(islice(chat(options.file), size)) for size in sizes)
    for size, run in zip(sizes, (small, large), strict=True):
        print(
            f"{size:,} messages: {run.seconds:.1f} s in all, "
            f"{(size - BATCH_ROWS) / run.sustained_seconds:,.0f} a second, {run.peak_mib:.0f} MiB"
        )
    print(
        f"Ten times the file: {large.seconds / small.seconds:.1f} x the time, "
        f"{large.peak_mib / small.peak_mib:.2f} x the memory"
    )


if __name__ == "__main__":
    main()
