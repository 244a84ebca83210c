"""Time the whole detector beside Detoxify and alt-profanity-check, on the same messages.

python benchmarks/detector_speed.py --data DIR
"""

import argparse
import statistics
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from profanity_check import predict_prob

from detector import Action, Detector
from detector.evaluation.folder import DataFolder
from detector.evaluation.peers import DETOXIFY, Detoxify
from detector.evaluation.sampling import sample
from detector.evaluation.table import markdown

System = Callable[[Sequence[str]], object]

ABUSIVE_CORPORA = ("corpora/davidson", "corpora/dynahate", "corpora/hatexplain")
WARM_UP = 2000
SINGLES = 60


def detoxify(change: Callable[[torch.nn.Module], torch.nn.Module]) -> System:
    """Return Detoxify in one numeric form, batched by length, with no cache."""
    peer = Detoxify(cache=Path())
    change(peer.model)
    return lambda texts: list(peer.run(list(texts)))


def int8(model: torch.nn.Module) -> torch.nn.Module:
    """Quantise the linear layers in place."""
    with warnings.catch_warnings(action="ignore"):
        return torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, inplace=True)


def seconds(system: System, texts: Sequence[str]) -> float:
    """Return how long one call takes."""
    start = time.perf_counter()
    system(texts)
    return time.perf_counter() - start


def latency(system: System, texts: Sequence[str]) -> float:
    """Return the median time for a message on its own."""
    return statistics.median(seconds(system, [text]) for text in texts)


def throughput(system: System, texts: Sequence[str]) -> float:
    """Return the time for each message of one large call."""
    return seconds(system, texts) / len(texts)


def messages(data: DataFolder, names: Sequence[str], split: str) -> list[str]:
    """Return the distinct texts of some sets, in a fixed shuffled order."""
    return sample({row.text for name in names for row in data.rows(name, split)}, None)


def with_action(texts: list[str], wanted: set[Action]) -> list[str]:
    """Pick texts by verdict, with a detector of its own so that no timed cache sees them."""
    analyses = Detector.load(slur_check=False).analyze(texts)
    return [analysis.text for analysis in analyses if analysis.action in wanted]


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="see docs/training.md")
    parser.add_argument("--messages", type=int, default=1000, help="for each throughput row")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    count, data = options.messages, DataFolder(options.data)

    detector = Detector.load(threads=options.threads)
    if detector.slur_check_problem:
        parser.exit(1, f"{detector.slur_check_problem}\n")
    chat = messages(data, ["eval/discord_chat"], "test")
    harmless = with_action(chat[count : count + 2 * SINGLES], {Action.NONE})[:SINGLES]
    abusive = messages(data, ABUSIVE_CORPORA, "test")[: 3 * count]
    flagged = with_action(abusive, {Action.REVIEW, Action.WARN})
    rows = {
        "Throughput, Discord chat": partial(throughput, texts=chat[:count]),
        "Latency, one harmless message": partial(latency, texts=harmless),
        "Latency, one flagged message": partial(latency, texts=flagged[:SINGLES]),
        "Throughput, all flagged": partial(throughput, texts=flagged[SINGLES : SINGLES + count]),
    }

    # A running bot has met the common words. These are other messages than the timed ones.
    warm_up = messages(data, ["eval/discord_chat"], "dev")[:WARM_UP]
    detector.analyze(warm_up)
    forms = {"int8": detoxify(int8), "bf16": detoxify(lambda model: model.bfloat16())}
    fastest = min(forms, key=lambda form: min(seconds(forms[form], warm_up[:8]) for _ in range(2)))
    peers = {
        f"{DETOXIFY}, fp32": detoxify(lambda model: model),
        f"the same, {fastest}": forms[fastest],
        "alt-profanity-check": predict_prob,
    }
    for peer in peers.values():
        peer(warm_up[:4])

    table = [["Measure", "Reconsider, ms a message", *(f"Speed against {name}" for name in peers)]]
    for name, measure in rows.items():
        ours = measure(detector.analyze)
        theirs = [measure(peer) for peer in peers.values()]
        ratios = [f"{t / ours:.3g} x ({t * 1000:.3g} ms)" for t in theirs]
        table.append([name, f"{ours * 1000:.3g}", *ratios])
    print(markdown(table))


if __name__ == "__main__":
    main()
