"""A data folder and a transformer that are small enough for every stage to run in a test."""

import gzip
import json
import string

import pyarrow as pa
import pyarrow.parquet as pq
import torch
from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

INSULTS = ["you are a stupid idiot", "shut up you pathetic moron", "what a worthless idiot you are"]
HATE = ["all muslims are vermin and should die", "immigrants are disgusting filthy animals"]
HARMLESS = ["see you at the library tomorrow", "thanks, that fixed the build", "lovely weather"]
# Stand-ins for slurs and for profanity; enough of each for both halves of the terms.
MADE_UP = [stem + letter for stem in ("zorb", "drat") for letter in "abcdef"]
DETOXIFY_LABELS = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]


def row(text, split="test", spans=None, **orig):
    return {"text": text, "split": split, "orig": orig, "spans": spans}


def write_set(root, name, rows):
    path = root / f"{name}.jsonl.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"id": str(number)} | row) + "\n" for number, row in enumerate(rows))
    path.write_bytes(gzip.compress("".join(lines).encode()))


def write_transfer(root, texts):
    (root / "transfer").mkdir(exist_ok=True)
    rude = [100 * (text in INSULTS + HATE) for text in texts]
    scores = {"hate": [100 * (text in HATE) for text in texts], "offensive": rude, "targeted": rude}
    scores |= {f"given_{name}": column for name, column in scores.items()}
    columns = {name: pa.array(column, pa.uint8()) for name, column in scores.items()}
    table = pa.table({"text": texts, "source": ["gametox"] * len(texts), **columns})
    pq.write_table(table, root / "transfer" / "part-0.parquet")


def use_written_chat(monkeypatch, root, rows):
    """Stand a few rows in for the package's thousands."""
    write_set(root, "written", rows)
    monkeypatch.setattr("detector.evaluation.folder.WRITTEN_CHAT", root / "written.jsonl.gz")


def surge(term, category, base=None, second=""):
    categories = {"category_1": category, "category_2": second, "category_3": ""}
    return row(term, None, canonical_form_1=base or term, **categories)


def write_data(root, monkeypatch):
    """Write every set that evaluating and the later training stages read."""

    def both(make):
        return [row for split in ("dev", "test") for row in make(split)]

    def labelled(split, key, abusive, harmless):
        return [row(text, split, **{key: abusive}) for text in INSULTS] + [
            row(text, split, **{key: harmless}) for text in HARMLESS
        ]

    def marked(split):
        votes = [{"label": "offensive"}]
        return [row(INSULTS[0], split, [[10, 22]], annotators=votes)]

    sets = {
        "eval/hatecheck": [row(t, label_gold="hateful", functionality="derog_h") for t in HATE]
        + [row(t, label_gold="non-hateful", functionality="ident_nh") for t in HARMLESS],
        "eval/hatemoji_check": [row(f"{t} 🤮", label_gold=1) for t in HATE]
        + [row(f"{t} 😊", label_gold=0) for t in HARMLESS],
        "eval/identity_templates": labelled("test", "toxicity", "toxic", "nontoxic"),
        "eval/queer_reclaim_lex": labelled("test", "HARMFUL_IN_1", 1.0, 0.0),
        "eval/discord_chat": both(lambda split: [row(text, split) for text in HARMLESS]),
        "corpora/gametox": [
            *both(lambda split: labelled(split, "label", 1, 0)),
            row(INSULTS[1].upper(), "train", label=1),
            row("nobody labelled this", label=None),
        ],
        "corpora/dynahate": [
            *(row(text, "dev", label="hate") for text in HATE),
            *(row(text, "dev", label="nothate") for text in HARMLESS),
            *(row(f"you {term}s", "dev", label="hate") for term in MADE_UP),
        ],
        "corpora/conda": both(lambda split: labelled(split, "intentClass", "E", "O")),
        "corpora/hatexplain": both(marked),
        "corpora/toxic_spans": both(marked),
        "lexicons/surge_profanity": [
            surge(f"{term}s", "racial / ethnic slurs" if "zorb" in term else "animal references")
            for term in MADE_UP
        ],
        "lexicons/dsojevic": [row("idiot", None, match="idio*t|idiots", tags=["general"])],
    }
    for name, rows in sets.items():
        write_set(root, name, rows)
    write_transfer(root, [*HATE, INSULTS[1], "good game", "nice shot, well played"])
    (root / "slur_dimension").mkdir()
    (root / "slur_dimension" / "15slurs_cohyponym.txt").write_text("quibs;Mexicans\n")
    casual = {"abuse": INSULTS[0], "swearing": "that was fucking great", "clean": HARMLESS[0]}
    rows = both(lambda split: [row(text, split, label=label) for label, text in casual.items()])
    use_written_chat(monkeypatch, root, rows)
    return root


def write_transformer(path):
    """Save a randomly initialised BERT over single letters, with Detoxify's labels."""
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    BertTokenizer({piece: number for number, piece in enumerate(pieces)}).save_pretrained(path)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=128,
        initializer_range=0.3,
        id2label=dict(enumerate(DETOXIFY_LABELS)),
    )
    torch.manual_seed(0)
    BertForSequenceClassification(config).save_pretrained(path)
    return str(path)
