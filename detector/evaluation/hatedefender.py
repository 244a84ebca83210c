"""HateDefender as published, as a configuration of the shipped model and training loop."""

import html
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, precision_score, recall_score
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from detector.bilstm import BiLSTM, Shape
from detector.corpus import Row
from detector.errors import DetectorError
from detector.evaluation.systems import Progress, quietly
from detector.training.batches import Examples
from detector.training.loop import Schedule, fit, predict

Classes = NDArray[np.int64]
Table = list[list[str]]

HATE, OFFENSIVE, NEITHER = 0, 1, 2
_FOLDS = 5
_PAPER_SHARES = np.array([0.352, 0.53, 0.118])
# The paper gives the rate and the pooling. It is silent on the other sizes.
_SHAPE = Shape(rows=0, hidden=64, outputs=1, pooling="last", dropout=0)
_SCHEDULE = Schedule(epochs=0, learning_rate=1e-4, batch_size=32, decay=False)
_USER, _LINK = "<twitteruser>", "<link>"
_TOKEN = re.compile(rf"{_USER}|{_LINK}|\w+(?=n't)|n't|'?\w+|[^\w\s]")


def tweet_words(text: str) -> list[str]:
    """Lower the case, replace links and mentions, and split as GloVe's vocabulary does."""
    text = re.sub(r"https?://\S+", f" {_LINK} ", html.unescape(text).lower())
    return _TOKEN.findall(re.sub(r"@\w+", f" {_USER} ", text))


def read_glove(path: Path, words: set[str]) -> dict[str, list[float]]:
    """Return the vectors of those words from a GloVe text file."""
    try:
        with path.open(encoding="utf-8") as lines:
            entries = (line.partition(" ") for line in lines)
            vectors = {
                word: [float(value) for value in values.split()]
                for word, _, values in entries
                if word in words
            }
    except (OSError, ValueError) as error:
        raise DetectorError(f"Cannot read the GloVe file {path}: {error}.") from error
    widths = {len(vector) for vector in vectors.values()}
    if len(widths) != 1 or 0 in widths:
        raise DetectorError(
            f"{path} is no GloVe text file such as glove.6B.100d.txt: each line must hold an "
            "English word and the same count of numbers."
        )
    return vectors


def reproduce(
    rows: Sequence[Row], glove: Path, epochs: int, progress: Progress = quietly
) -> dict[str, Table]:
    """Cross-validate on Davidson's tweets, and return Tables 2 and 3 beside the paper's."""
    texts = [tweet_words(row.text) for row in rows]
    gold = np.array([row.orig["class"] for row in rows])
    vectors = read_glove(glove, {word for words in texts for word in words})
    known = torch.tensor(list(vectors.values()))
    # Rows 0 to 2 stand for unknown words, mentions and links.
    extra = torch.randn(3, known.shape[1], generator=torch.Generator().manual_seed(0))
    table = torch.cat([extra * known.std(), known])
    numbers = {word: number for number, word in enumerate([_USER, _LINK, *vectors], start=1)}

    def examples(part: Classes, positive: int) -> Examples:
        targets = (gold[part, None] == positive).astype(np.float32)
        return Examples((texts[i] for i in part), targets, lambda w: ([numbers.get(w, 0)], [1.0]))

    scores = np.zeros((len(rows), 2))
    baseline = np.zeros_like(gold)
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(texts, gold)
    for fold, (train, test) in enumerate(folds):
        progress("Folds", fold, _FOLDS)
        for positive in (HATE, OFFENSIVE):
            weight = 1 / (gold[train] == HATE).mean() - 1 if positive == HATE else 1
            schedule = replace(_SCHEDULE, epochs=epochs, positive_weight=float(weight), seed=fold)
            model = _train(table, examples(train, positive), schedule)
            scores[test, positive] = predict(model, examples(test, positive))[:, 0].numpy()
        baseline[test] = _baseline([texts[i] for i in train], gold[train], [texts[i] for i in test])
    return tables(gold, scores, baseline)


def _train(table: torch.Tensor, examples: Examples, schedule: Schedule) -> BiLSTM:
    torch.manual_seed(schedule.seed)
    model = BiLSTM(replace(_SHAPE, rows=len(table), width=table.shape[1]), table)
    model.embedding.requires_grad_(False)
    fit(model, lambda _: examples, schedule)
    return model


def _baseline(train: list[list[str]], gold: Classes, test: list[list[str]]) -> Classes:
    model = make_pipeline(
        TfidfVectorizer(tokenizer=str.split, token_pattern=None, ngram_range=(1, 3), min_df=5),
        OneVsRestClassifier(LogisticRegression(class_weight="balanced")),
    )
    model.fit([" ".join(words) for words in train], gold)
    return np.asarray(model.predict([" ".join(words) for words in test]))


def tables(gold: Classes, scores: NDArray[np.float64], baseline: Classes) -> dict[str, Table]:
    """Lay out Tables 2 and 3 from the hate and offensive scores, [tweets, 2], of all folds."""
    shares = np.bincount(gold) / len(gold)
    weightings = {
        "ours": np.ones(len(gold)),
        "ours, at the paper's class shares": (_PAPER_SHARES / shares)[gold],
    }

    def figures(kind: int, said: NDArray[np.bool_], weights: NDArray[np.float64]) -> list[str]:
        found = (
            accuracy_score(gold == kind, said, sample_weight=weights),
            precision_score(gold == kind, said, sample_weight=weights, zero_division=0),
            recall_score(gold == kind, said, sample_weight=weights),
        )
        return [f"{100 * value:.2f}" for value in found]

    models = [["Model", "Accuracy", "Precision", "Recall"]]
    for kind, name, published in (
        (HATE, "Hate speech", ["90.82", "60.56", "64.71"]),
        (OFFENSIVE, "Offensive language", ["89.10", "83.82", "84.23"]),
    ):
        models.append([f"{name}: paper", *published])
        for whose, weights in weightings.items():
            models.append([f"{name}: {whose}", *figures(kind, scores[:, kind] > 0.5, weights)])
    ensemble = np.where(scores.max(axis=1) > 0.5, scores.argmax(axis=1), NEITHER)
    compared = [["Model", "Precision", "Recall"]]
    for name, classes, published in (
        ("Ensemble", ensemble, ["65", "63.43"]),
        ("Baseline", baseline, ["44", "61"]),
    ):
        compared.append([f"{name}: paper", *published])
        for whose, weights in weightings.items():
            compared.append([f"{name}: {whose}", *figures(HATE, classes == HATE, weights)[1:]])
    return {"Table 2: each model alone": models, "Table 3: the hate class": compared}
