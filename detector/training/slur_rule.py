"""Fits the slur mark's rule on the dev half of the lexicons' terms."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from detector.classifier import Classifier
from detector.errors import DetectorError
from detector.evaluation.folder import DataFolder
from detector.evaluation.slur_marks import Kind, cases
from detector.folder import ModelFolder
from detector.naming import joined
from detector.slur_check import Candidate, evidence, load_dimension
from detector.slur_dimension import Encoder, project
from detector.solo import SoloScorer

# The promise is 90% on terms that the rule has not seen, so the fit leaves a margin.
_PRECISION = 0.93
# Projections span about a twentieth of the range of log-odds; this evens out the penalty.
_PROJECTION_SCALE = 20.0
_LEAST_WEIGHT = 0.01


def fit_slur_rule(data: DataFolder, folder: ModelFolder) -> None:
    """Save the rule that marks the most slurs at the required precision."""
    classifier = Classifier.load(folder)
    solo = SoloScorer(classifier)
    candidates, slurs = [], []
    for case in cases(data, "dev"):
        words, spans = classifier.speller.read(case.text)
        if steps := [i for i, (a, b) in enumerate(spans) if a >= case.start and b <= case.end]:
            run = range(steps[0], steps[-1] + 1)
            (alone,) = solo([joined(words, run)]).values()
            candidates.append(Candidate(words, run, alone))
            slurs.append(case.kind is Kind.SLUR)
    if len(set(slurs)) < 2:
        raise DetectorError(
            "The corpora's dev splits need sentences with slurs and with profanity."
        )
    vectors = Encoder(folder.section("dimension")["encoder"]).embed([c.unit() for c in candidates])
    projections = project(vectors, load_dimension(folder)).numpy()
    classifier_side = np.array([evidence(candidate.solo) for candidate in candidates])
    features = np.column_stack([projections * _PROJECTION_SCALE, classifier_side])
    on_projection, *others = LogisticRegression(C=0.1).fit(features, slurs).coef_[0]
    weights = np.array(others) / (max(on_projection, _LEAST_WEIGHT) * _PROJECTION_SCALE)
    precision, _, cuts = precision_recall_curve(slurs, projections + classifier_side @ weights)
    cut = min(cuts[precision[:-1] >= _PRECISION], default=cuts[-1])
    folder.save("slur_rule", {"cut": round(cut, 4), "weights": weights.round(4).tolist()}, {})
