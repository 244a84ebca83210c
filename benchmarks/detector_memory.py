"""Print the peak memory of a process that only runs Detoxify, to set beside the bot's.

python benchmarks/detector_memory.py --data DIR
"""

import argparse
import resource
from pathlib import Path

from detector.corpus import read_corpus
from detector.evaluation.peers import DETOXIFY, Detoxify

MESSAGES = 200


def main() -> None:
    """Score some chat, and print the peak resident size as Linux reports it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="see docs/training.md")
    rows = read_corpus(parser.parse_args().data / "eval" / "discord_chat.jsonl.gz", "test")
    texts = [row.text for row in rows[:MESSAGES]]
    del rows
    list(Detoxify(cache=Path()).run(texts))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{DETOXIFY}, fp32: {peak:.0f} MiB")


if __name__ == "__main__":
    main()
