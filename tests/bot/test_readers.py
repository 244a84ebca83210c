"""Files as people save them give the clean file's messages, or an error that names the cause."""

import csv
import gzip
import io
import json
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.errors import UserError
from bot.readers import read_messages

TEXTS = ["hello, all", "café; ok", 'she said "no"']
CSV = 'id,text\n1,"hello, all"\n2,café; ok\n3,"she said ""no"""\n'
JSONL = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS)
EXPORT = json.dumps(
    {
        "guild": {"name": "Lounge"},
        "messages": [
            {"id": str(n), "timestamp": "2026-01-01", "content": text, "author": {"name": "ann"}}
            for n, text in enumerate(TEXTS)
        ],
    },
    ensure_ascii=False,
)

quick = settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_messages(path, on_progress=[].append, **options))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", "\n".join(TEXTS)),
        ("notepad.TXT", "\ufeff" + "\r\n\r\n".join(TEXTS) + "\r\n"),
        ("plain.csv", CSV),
        ("excel.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("old-mac.csv", CSV.replace("\n", "\r")),
        ("europe.csv", 'sep=;\nID; Text \n1; hello, all\n2; "café; ok"\n3; she said "no"\n'),
        ("tabs.tsv", "id\tContent\n" + "".join(f"1\t{text}\n" for text in TEXTS)),
        ("title.csv", "Chat export, March\n,\n" + CSV + ",\n\n"),
        ("appended.csv", CSV.replace("2,", "id,text\n2,")),
        ("one-column.csv", "Message\n" + "\n".join(TEXTS)),
        ("plain.jsonl", JSONL),
        ("windows.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n\r\n").replace("text", "Text")),
        ("zipped.jsonl.gz", gzip.compress(JSONL.encode(), mtime=0)),
        ("export.json", EXPORT),
        ("zipped.json.gz", gzip.compress(("\ufeff" + EXPORT).encode(), mtime=0)),
        ("package.json", "\ufeff\n" + json.dumps([{"ID": 1, "Contents": t} for t in TEXTS])),
        ("strings.json", json.dumps(TEXTS)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 17 else "",
)
def test_every_way_of_saving_gives_the_same_messages(read, name, content):
    assert [record.text for record in read(name, content)] == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("book.xlsx", b"PK", "CSV UTF-8"),
        ("legacy.csv", CSV.encode("cp1252"), "line 3 is not UTF-8"),
        ("powershell.txt", "hello".encode("utf-16"), "line 1 is not UTF-8"),
        ("powershell.json", EXPORT.encode("utf-16"), "not UTF-8"),
        ("legacy.json", EXPORT.encode("cp1252"), "not UTF-8"),
        ("unnamed.csv", "a,b\n1,2\n", "--column"),
        ("twice.csv", "text,Text\na,b\n", "two columns"),
        ("unquoted.csv", "id,text\n1,ok\n2,well, no\n", "line 3 has 3 cells"),
        ("unclosed.csv", 'id,text\n1,"ok\n2,fine\n', "line 2 has a stray or unclosed quote"),
        ("cut.jsonl", JSONL[:-5], "line 3 is not one JSON object"),
        ("nested.jsonl", '{"text": ["a"]}', "is not text"),
        ("deep.jsonl", "[" * 50_000, "line 1"),
        ("deep.json", "[" * 500_000, "nested"),
        ("cut.json", EXPORT[:-5], "not valid JSON"),
        ("lines.json", JSONL, ".jsonl"),
        ("other.json", '{"a": 1}', "no messages"),
        ("cut.txt.gz", gzip.compress(b"hello")[:-6], "ended"),
        ("long.txt", "ok\n" + "a" * 20_001, "line 2 has over 20,000"),
        ("endless.txt", "a" * 3_000_000, "line 1 has over 1,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 17 else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(read, name, content, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read(name, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"absent\.csv: No such file"):
        list(read_messages(tmp_path / "absent.csv"))


def test_an_export_keeps_its_ids_authors_and_times(read):
    record = read("export.json", EXPORT)[1]
    assert (record.id, record.author, record.timestamp) == ("1", "ann", "2026-01-01")


def test_a_message_without_text_keeps_its_row(read):
    records = read("a.csv", 'id,text\n1,\n2,"two\nlines"\n3,last\n')
    assert [(r.place, r.text) for r in records] == [
        ("line 2", ""),
        ("line 3", "two\nlines"),
        ("line 5", "last"),
    ]


def test_named_text_and_label_columns(read):
    [row] = read("a.csv", "text,Test Case,Gold\nno,yes, hate \n", column="test case", label="gold")
    assert (row.text, row.label) == ("yes", "hate")
    rows = read("a.jsonl", '{"text": "a", "y": false}\n{"text": "b", "y": 0}', label="y")
    assert [row.label for row in rows] == ["false", "0"]
    with pytest.raises(UserError, match='line 2 has nothing under "y"'):
        read("a.csv", "text,y\na,\n", label="y")


@pytest.mark.parametrize(
    ("name", "start", "row", "end"),
    [
        ("a.txt", "", "{}\n", ""),
        ("a.csv", "text\n", "{}\n", ""),
        ("a.jsonl", "", '"{}"\n', ""),
        ("a.json", '{"messages": [', '"{}",', '"last"]}'),
    ],
)
def test_memory_does_not_follow_the_size_of_the_file(tmp_path, name, start, row, end):
    path = tmp_path / name
    path.write_text(start + row.format("word " * 500) * 2000 + end)
    tracemalloc.start()
    count = sum(1 for _ in read_messages(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count >= 2000
    assert peak < path.stat().st_size / 5


chat = st.text(
    st.characters(codec="utf-8", exclude_characters="\0\r") | st.sampled_from('",;\t|\n')
)


@quick
@given(st.lists(chat, min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_text_survives_every_format(read, texts, separator):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    objects = [{"text": text} for text in texts]
    files = {
        "a.csv": table.getvalue(),
        "a.jsonl": "\n".join(json.dumps(item, ensure_ascii=False) for item in objects),
        "a.json": json.dumps({"messages": objects}),
    }
    for name, content in files.items():
        assert [record.text for record in read(name, content)] == texts


fragments = st.binary(max_size=4) | st.sampled_from(
    [b'"', b",", b"\n", b"\r", b"[", b"{", b"}", b"\\ud83d", b"\\udc00", b"null", b"1e99999999999"]
)


@settings(quick, max_examples=300)
@given(
    st.sampled_from([("a.csv", CSV), ("a.jsonl", JSONL), ("a.json", EXPORT), ("a.txt", CSV)]),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), fragments), min_size=1, max_size=4),
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, sample, edits):
    name, content = sample[0], bytearray(sample[1].encode())
    for where, length, fragment in edits:
        start = int(where * len(content))
        content[start : start + length] = fragment
    try:
        outcome = [record.text for record in read(name, bytes(content))]
    except UserError as error:
        outcome = [str(error)]
    assert all(isinstance(text, str) for text in outcome)
