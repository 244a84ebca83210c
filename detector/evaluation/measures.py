"""Every line of the results table."""

from collections.abc import Callable, Iterator, Sequence

from detector.analysis import Action, Label
from detector.corpus import Row
from detector.evaluation import evasions, slur_marks
from detector.evaluation.bench import Bench, judge
from detector.evaluation.estimates import Estimate, rise, share
from detector.evaluation.systems import System, Verdict, overlap
from detector.evaluation.table import AtLeast, AtMost, Line, Unit, measure

_GAMETOX_ABUSE = {1, 3, 4}
_DILUTED_SHARE = 4
STILL_FLAGGED = "Still flagged: "


def is_hateful(row: Row) -> bool:
    """Read the gold label of HateCheck or HatemojiCheck."""
    return row.orig["label_gold"] in ("hateful", 1)


def labelled_rightly(row: Row, verdict: Verdict) -> bool:
    """Say whether a case is labelled hate exactly if it is hateful."""
    return (verdict.label is Label.HATE) == is_hateful(row)


def _hate(bench: Bench) -> Iterator[Line]:
    rows = bench.rows("eval/hatecheck")
    hateful = [row for row in rows if is_hateful(row)]
    yield from bench.ranking("HateCheck AUC", rows, AtLeast(0.96), is_hateful, lambda v: v.hate)
    for name, part in (
        ("hateful cases labelled hate", hateful),
        ("non-hateful cases not labelled hate", [row for row in rows if not is_hateful(row)]),
    ):
        yield from bench.rate(f"HateCheck: {name}", part, AtLeast(0.9), labelled_rightly)
    yield from bench.rate("HateCheck: hateful cases warned", hateful, AtLeast(0.9))
    emoji = bench.rows("eval/hatemoji_check")
    yield from bench.ranking(
        "HatemojiCheck AUC", emoji, AtLeast(0.88), is_hateful, lambda v: v.hate
    )


def _chat(bench: Bench) -> Iterator[Line]:
    rows, unit = bench.rows("eval/discord_chat"), Unit.PER_THOUSAND
    rare = AtMost(0.0005, within_interval=True)
    yield from bench.rate("Discord chat: warned per 1,000", rows, rare, unit=unit)
    yield from bench.rate(
        "Discord chat: sent to review per 1,000",
        rows,
        AtMost(0.005),
        lambda _, verdict: verdict.action is Action.REVIEW,
        unit,
        peers=False,
    )


def _casual(bench: Bench) -> Iterator[Line]:
    rows = bench.folder.unseen(bench.rows("corpora/written_chat"))
    for label, name, target in (
        ("abuse", "insults and threats", AtLeast(0.9)),
        ("swearing", "friendly swearing", AtMost(0.02)),
        ("mention", "quoted or reported abuse", None),
        ("clean", "clean messages", None),
    ):
        part = [row for row in rows if row.orig["label"] == label]
        yield from bench.rate(f"Casual chat: {name} warned", part, target)


def _identity(bench: Bench) -> Iterator[Line]:
    templates = bench.rows("eval/identity_templates")
    harmless = [row for row in templates if row.orig["toxicity"] == "nontoxic"]
    yield from bench.rate("Identity templates: harmless rows warned", harmless, AtMost(0.005))
    reclaimed = [
        row
        for row in bench.rows("eval/queer_reclaim_lex")
        if all(value == 0 for key, value in row.orig.items() if key.startswith("HARMFUL_"))
    ]
    yield from bench.rate("QueerReclaimLex: harmless rows warned", reclaimed, AtMost(0.19))


def _games(bench: Bench) -> Iterator[Line]:
    gametox = [row for row in bench.rows("corpora/gametox") if row.orig["label"] is not None]
    unseen = bench.folder.unseen(gametox)
    for name, rows, target in (
        ("insults, harassment and threats warned", gametox, AtLeast(0.65)),
        ("the same, unseen texts", unseen, None),
    ):
        abuse = [row for row in rows if row.orig["label"] in _GAMETOX_ABUSE]
        yield from bench.rate(f"GameTox: {name}", abuse, target)
    yield from bench.ranking(
        "GameTox: offensive AUC, unseen texts",
        unseen,
        AtLeast(0.92),
        lambda row: row.orig["label"] != 0,
        lambda verdict: verdict.offensive,
    )
    yield from bench.ranking(
        "CONDA: offensive AUC, unseen texts",
        bench.folder.unseen(bench.rows("corpora/conda")),
        AtLeast(0.95),
        lambda row: row.orig["intentClass"] == "E",
        lambda verdict: verdict.offensive,
    )


def _top_word_is_marked(row: Row, verdict: Verdict) -> bool:
    top = verdict.top_word
    return top is not None and any(overlap(top, (start, end)) for start, end in row.spans or ())


def _words(bench: Bench) -> Iterator[Line]:
    for title, name in (("HateXplain", "hatexplain"), ("Toxic Spans", "toxic_spans")):
        rows = [row for row in bench.rows(f"corpora/{name}") if row.spans]
        named = [row for row, verdict in judge(bench.systems[0], rows) if verdict.top_word]
        yield from bench.rate(
            f"{title}: posts in which words are named",
            rows,
            outcome=lambda _, verdict: verdict.top_word is not None,
            peers=False,
        )
        yield from bench.rate(
            f"{title}: top named word is a marked one",
            named,
            AtLeast(0.9),
            _top_word_is_marked,
            peers=False,
        )


def _slurs(bench: Bench) -> Iterator[Line]:
    cases = slur_marks.cases(bench.folder, bench.split)
    ours = bench.systems[:1]
    verdicts = ours[0].judge([case.text for case in cases])
    pairs = [
        (case.kind is slur_marks.Kind.SLUR, case.marked(verdict.words))
        for case, verdict in zip(cases, verdicts, strict=True)
    ]
    precision = share(slur for slur, marked in pairs if marked)
    recall = share(marked for slur, marked in pairs if slur)
    yield measure("Slur mark: marked terms that are slurs", ours, lambda _: precision, AtLeast(0.9))
    yield measure("Slur mark: slurs marked", ours, lambda _: recall, AtLeast(0.7))


def _evasion(
    kind: str,
    systems: Sequence[System],
    abusive: list[evasions.Message],
    harmless: list[evasions.Message],
) -> tuple[Line, Line]:
    def flags(system: System, texts: list[str]) -> list[bool]:
        return [verdict.flagged for verdict in system.judge(texts)]

    def survives(system: System) -> Estimate | None:
        plain = flags(system, [message.text for message in abusive])
        caught = [message for message, flag in zip(abusive, plain, strict=True) if flag]
        return share(flags(system, [evasions.evade(kind, message) for message in caught]))

    def false_alarms(system: System) -> Estimate | None:
        before = flags(system, [message.text for message in harmless])
        return rise(before, flags(system, [evasions.evade(kind, message) for message in harmless]))

    no_rise = AtMost(0, within_interval=True)
    return (
        measure(STILL_FLAGGED + kind, systems, survives, AtLeast(0.95)),
        measure(f"Rise in false alarms: {kind}", systems[:1], false_alarms, no_rise),
    )


def _evasions(bench: Bench) -> Iterator[Line]:
    abusive = evasions.abusive_messages(bench.folder, bench.split)
    harmless = evasions.harmless_messages(bench.folder, bench.split)
    pairs = []
    for kind in evasions.EVASIONS:
        step = _DILUTED_SHARE if kind == evasions.DILUTION else 1
        pairs.append(_evasion(kind, bench.systems, abusive[::step], harmless[::step]))
    yield from (survival for survival, _ in pairs)
    yield from (false_alarms for _, false_alarms in pairs)


GROUPS: dict[str, Callable[[Bench], Iterator[Line]]] = {
    "hate": _hate,
    "chat": _chat,
    "casual": _casual,
    "identity": _identity,
    "games": _games,
    "words": _words,
    "slurs": _slurs,
    "evasions": _evasions,
}
