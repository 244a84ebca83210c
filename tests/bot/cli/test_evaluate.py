import pytest

from bot.cli.evaluate import Group
from detector.evaluation.measures import GROUPS
from tests.detector.tiny import HARMLESS, INSULTS, write_data, write_transfer

pytestmark = pytest.mark.usefixtures("loaded")


@pytest.fixture
def data(tmp_path, monkeypatch):
    return write_data(tmp_path / "sets", monkeypatch)


def table(result):
    """Return each measure's other cells."""
    assert result.code == 0, result.err
    rows = [line.strip("| ").split(" | ") for line in result.out.splitlines() if "|" in line]
    return {name: cells for name, *cells in rows[2:]}


def test_the_table_and_plots_replace_only_a_pages_results(cli, data, tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Title\n\n<!-- results -->\nstale\n<!-- end of results -->\n\n## Method\n")
    rows = table(cli("evaluate", "--data", data, "--page", page))

    assert rows["HateCheck AUC"] == ["5", "1.000 (1.000 to 1.000)", "≥ 0.96", "yes"]
    assert rows["Discord chat: warned per 1,000"][1].startswith("0.00 ")
    assert rows["Identity templates: harmless rows warned"][0] == "3"
    assert rows["HateXplain: top named word is a marked one"][1].startswith("100.0%")
    assert rows["Still flagged: look-alike letters"][1].startswith("100.0%")
    assert rows["Slur mark: slurs marked"] == ["0", "–", "≥ 70%", "no"]
    text = page.read_text(encoding="utf-8")
    assert text.startswith("# Title\n")
    assert text.endswith("\n## Method\n")
    assert "stale" not in text
    assert all(f"| {name} |" in text for name in rows)
    plots = list((tmp_path / "plots").iterdir())
    assert len(plots) == 3
    assert all(f"(plots/{plot.name})" in text for plot in plots)


def test_dev_leaves_out_the_sets_that_have_no_dev_split(cli, data):
    groups = ["--only", "hate", "--only", "identity", "--only", "chat"]
    rows = table(cli("evaluate", "--data", data, "--split", "dev", *groups))
    assert {name.split(":")[0] for name in rows} == {"Discord chat"}


def test_unseen_means_in_no_train_split_and_no_transfer_row_in_any_case(cli, data):
    write_transfer(data, [INSULTS[0].title()])
    rows = table(cli("evaluate", "--data", data, "--only", "games"))
    assert rows["GameTox: insults, harassment and threats warned"][0] == "3"
    assert rows["GameTox: the same, unseen texts"][0] == "1"


def test_every_group_of_rows_can_be_chosen():
    assert list(Group) == list(GROUPS)


def test_a_wrong_folder_or_page_is_named(cli, data, tmp_path):
    assert "no corpora/ folder" in cli("evaluate", "--data", tmp_path).err
    (tmp_path / "page.md").write_text("<!-- results -->\nmy notes")
    assert "but no <!-- end" in cli("evaluate", "--data", data, "--page", "page.md").err
    assert (tmp_path / "page.md").read_text().endswith("my notes")
    (data / "eval" / "hatecheck.jsonl.gz").unlink()
    assert "hatecheck.jsonl.gz" in cli("evaluate", "--data", data).err
    assert cli("evaluate").code == cli("evaluate", "--peers", "file", "x.csv").code == 2


@pytest.mark.parametrize(
    ("harmful", "harmless", "options"),
    [("1", "0", []), (" TRUE", "No", []), ("Rule 3", "fine", ["--harmful", "rule 3"])],
)
def test_a_users_own_file_is_measured(cli, tmp_path, harmful, harmless, options):
    lines = [f"{text};{harmful}" for text in [*INSULTS, "good morning"]]
    lines += [f"{text};{harmless}" for text in HARMLESS]
    (tmp_path / "mine.csv").write_text("\n".join(["Text;Label", *lines]))
    rows = table(cli("evaluate", "file", "mine.csv", *options))
    assert rows["Harmful messages warned"] == ["4", "75.0% (30.1 to 95.4)"]
    assert rows["Harmless messages warned"] == ["3", "0.0% (0.0 to 56.1)"]
    assert rows["Warnings that were deserved"][1].startswith("100.0%")


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("text,label\nhi,0\nho,maybe\n", [], "'maybe' in line 3"),
        ("text,label\nhi,0\nho,\n", [], "line 3"),
        ("text,label\nhi,good\n", ["--harmful", "bad"], "No row has the label 'bad'"),
        ("text,label\n", [], "no messages"),
        ("text,other\nhi,0\n", [], "label"),
        (f"text,label\n{'a' * 20_001},0\n", [], "line 2 has over 20,000"),
    ],
    ids=["unknown", "blank", "misspelt", "empty", "no column", "too long"],
)
def test_a_file_that_cannot_be_measured_names_the_cause(cli, tmp_path, content, options, cause):
    (tmp_path / "mine.csv").write_text(content)
    result = cli("evaluate", "file", "mine.csv", *options)
    assert result.code == 1
    assert cause in result.err
