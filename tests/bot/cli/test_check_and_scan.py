import csv
import io
import json
from pathlib import Path

import pytest

from bot.cli import scan
from bot.readers import Record

pytestmark = pytest.mark.usefixtures("loaded")

INSULT = "you are a stupid idiot"
CLEAN = "thanks, see you all tomorrow"


def write(*texts):
    Path("chat.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return "chat.jsonl"


def test_check_json_points_at_the_typed_words(cli):
    text = f"🙂 {INSULT}"
    code, out, err = cli("check", "--json", text)
    verdict = json.loads(out)
    assert (code, err) == (0, "")
    assert (verdict["text"], verdict["label"], verdict["action"]) == (text, "offensive", "warn")
    assert set(verdict["scores"]) == {"hate", "offensive", "targeted"}
    assert verdict["words"]
    for word in verdict["words"]:
        assert text[word["start"] : word["end"]] == word["text"]
        assert 0 < word["salience"] <= 1
        assert word["slur"] is False


def test_check_reads_standard_input(cli):
    verdict = json.loads(cli("check", "--json", "-", piped=f"\ufeff{CLEAN}\n").out)
    assert (verdict["text"], verdict["action"], verdict["words"]) == (CLEAN, "none", [])


def test_check_shows_scores_and_colours_the_words(cli, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = cli("check", "you are an idiot").out
    assert "\x1b[1;4;31midiot" in out
    assert all(part in out for part in ("offensive", "warn", "Targeted", "Slur projection"))


def test_check_refuses_an_overlong_message(cli):
    code, _, err = cli("check", "a" * 20_001)
    assert code == 1
    assert "20,000" in err


def test_scan_gives_a_line_a_row_in_order_across_batches(cli, monkeypatch):
    monkeypatch.setattr(scan, "BATCH_ROWS", 2)
    texts = [CLEAN, INSULT, "", "half a pair \ud83d", INSULT]
    code, out, err = cli("scan", write(*texts), "--format", "jsonl")
    rows = [json.loads(line) for line in out.splitlines()]
    assert code == 0
    assert [row["text"] for row in rows] == texts
    assert [row["action"] for row in rows] == ["none", "warn", "none", "none", "warn"]
    assert err == "Messages: 5. Warned: 2. Sent to review: 0.\n"


def test_scan_lists_only_flagged_messages_with_their_place(cli):
    [line] = cli("scan", write(CLEAN, f"{INSULT}\nline 9")).out.splitlines()
    assert line.startswith("line 2")
    assert "warn" in line


def test_scan_keeps_an_exports_ids_and_authors(cli):
    message = {"id": "7", "content": INSULT, "author": {"name": "ann"}}
    Path("export.json").write_text(json.dumps({"messages": [message]}))
    row = json.loads(cli("scan", "export.json", "--format", "jsonl").out)
    assert (row["id"], row["author"]) == ("7", "ann")


@pytest.mark.parametrize("output_format", ["text", "jsonl", "csv", "check"])
def test_members_text_cannot_drive_the_terminal(cli, output_format):
    text = f"{INSULT} \x1b]0;title\x07 \x9b2J \u202e \r [blink]x[/oops] :smile:"
    arguments = ("scan", write(text), "--format", output_format)
    out = (cli("check", text) if output_format == "check" else cli(*arguments)).out
    assert not set("\x1b\x07\x9b\u202e\r") & set(out)
    assert "[blink]x[/oops] :smile:" in out


def test_csv_holds_no_formula(cli):
    texts = ["=1+1", " @SUM(A1)", "\t-2", "+3", "a;=4"]
    out = cli("scan", write(*texts), "--format", "csv").out
    cells = [row["text"] for row in csv.DictReader(io.StringIO(out.removeprefix("\ufeff")))]
    assert cells == ["'=1+1", "' @SUM(A1)", "'\t-2", "'+3", "a;=4"]


def test_characterise_counts_messages_by_salient_word(cli):
    path = write("you are an idiot", "you are an IDIOT", CLEAN, "this is shit")
    out = cli("scan", path, "--characterise", "--format", "jsonl").out
    counts = {(r["label"], r["word"]): r["messages"] for r in map(json.loads, out.splitlines())}
    assert counts["offensive", "idiot"] == 2
    assert counts["offensive", "shit"] == 1
    assert not {word for _, word in counts} & set(CLEAN.split()) - {"you"}
    assert "idiot" in cli("scan", path, "--characterise").out


def test_long_messages_make_smaller_batches():
    batches = scan.batches(Record("a" * 20_000, "") for _ in range(120))
    assert [len(batch) for batch in batches] == [50, 50, 20]
