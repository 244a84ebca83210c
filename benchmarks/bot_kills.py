"""Kill the bot with SIGKILL at random points under load, and count what was lost or repeated.

python -m benchmarks.bot_kills
"""

import argparse
import asyncio
import tempfile
from dataclasses import asdict
from pathlib import Path

from tests.faults.killing import Damage, kill_repeatedly


def main() -> None:
    """Print the counts, and exit with 1 on any damage."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        damage, seen = asyncio.run(kill_repeatedly(Path(folder), options.rounds, options.seed))
    for name, count in {"kills": options.rounds, **seen, **asdict(damage)}.items():
        print(f"{count:>6,}  {name.replace('_', ' ')}")
    raise SystemExit(damage != Damage())


if __name__ == "__main__":
    main()
