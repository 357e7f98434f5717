import io
import shutil
import subprocess

import polars as pl
import pytest


def test_the_curve_has_todays_cutoff(server, small_book):
    today = server.job("strategy", **small_book)["result"]["today"]
    assert (today["cutoff"], today["approved"], today["bad_rate"]) == (49.5, 51, 0)


def test_a_typed_figure_finds_its_cutoff(server, small_book):
    chosen = server("choose-cutoff", **small_book, goal={"approve": 0.8})["chosen"]
    assert (chosen["approved"], chosen["bad_rate"]) == (80, 10 / 80)


def test_a_message_names_a_control_without_a_placeholder(server, small_book):
    failure = server.job("strategy", **small_book, goal={"gain": "100"})["failure"]
    assert failure["message"].startswith("a profit needs “Loss” too")


def test_a_move_changes_one_number_whatever_the_line_endings(server, small_book, folder):
    (folder / "rules.fuzz").write_bytes(small_book["text"].replace("\n", "\r\n").encode())
    moved = server("move-cutoff", **small_book, cutoff=35)
    assert moved == small_book["text"].replace("49.5", "35")


def words(state):
    return [block.get("words") for block in state["result"]["blocks"]]


def test_a_review_words_the_changes_and_their_effect(server, small_book):
    edited = small_book | {"text": small_book["text"].replace("49.5", "39.5")}
    state = server.job("review", **edited)
    assert words(state)[0] == "the saved file → rules.fuzz: 1 change"
    assert "Effect: 10 of 100 rows change (10.0%)" in words(state)
    assert state["result"]["before"] == small_book["text"]


def test_a_review_goes_on_without_a_table_that_does_not_fit(server, small_book, folder):
    (folder / "book.csv").write_text("other,columns\n1,2\n")
    state = server.job("review", **small_book | {"text": small_book["text"].replace("49", "39")})
    assert "debt" in state["result"]["without_table"]
    assert words(state)[0].endswith("1 change")


@pytest.mark.external
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_review_against_the_last_commit(server, small_book, folder):
    def git(*arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True)

    git("init")
    failure = server.job("review", **small_book, against="commit")["failure"]
    assert failure["message"].startswith("rules.fuzz has no last commit")
    git("add", "rules.fuzz")
    git("commit", "-m", "First")
    (folder / "rules.fuzz").write_text(text := small_book["text"].replace("49.5", "39.5"))
    state = server.job("review", **small_book | {"text": text}, against="commit")
    assert words(state)[0] == "the last commit → rules.fuzz: 1 change"


@pytest.mark.slow
def test_the_report_is_of_the_text_in_the_editor(download, small_book, folder):
    (folder / "rival.fuzz").write_text(small_book["text"].replace("(0, 100)", "(0, 50)"))
    edited = small_book | {"text": small_book["text"].replace("Debt is high", "Owes <a lot>")}
    page = download("download-report", **edited, baseline="book.csv", challenger="rival.fuzz")
    assert b"Owes &lt;a lot&gt;" in page
    assert b"rival.fuzz" in page
    assert str(folder).encode() not in page
    assert download("download-figures", **edited).startswith(b"PK")
    assert b"1 change" in download("download-review", **edited)


@pytest.mark.parametrize(
    ("route", "name"),
    [
        ("download-report", {"baseline": "../book.csv"}),
        ("download-report", {"challenger": "../rules.fuzz"}),
        ("review", {"against": "../rules.fuzz"}),
    ],
)
def test_every_other_file_must_be_in_the_folder(server, small_book, route, name):
    assert "outside the folder" in server.job(route, **small_book, **name)["failure"]["message"]


@pytest.mark.slow
def test_an_export_gives_the_results_of_its_test_cases(download, small_book):
    import duckdb

    ask = small_book | {"to": "sql", "reasons": 1}
    cases = pl.read_csv(io.BytesIO(download("download-cases", **ask)))
    database = duckdb.connect()
    database.execute("CREATE TABLE loans (debt DOUBLE)")
    cases = cases.filter(status="ok")
    database.executemany("INSERT INTO loans VALUES (?)", [[float(x)] for x in cases["debt"]])
    query = download("download-export", **ask, database_table="loans").decode()
    found = database.sql(query).select("decision, reason_1").fetchall()
    assert found == cases.select("decision", "reason_1").rows()
    assert {decision for decision, _ in found} == {"approve", "refer", "decline"}


def test_a_format_says_what_it_cannot_hold(server, small_book):
    assert "decision" in server.job("download-export", **small_book, to="fis")["failure"]["message"]


@pytest.mark.slow
def test_a_baseline_is_read_with_its_own_answers(download, small_book, folder):
    book = (folder / "book.csv").read_text()
    (folder / "new.csv").write_text(book.replace("debt", "owed"))
    (folder / "old.csv").write_text(book.replace("debt", "due"))
    new = small_book | {"table": "new.csv", "reading": {"columns": {"debt": "owed"}}}
    assert download("download-figures", **new, baseline="book.csv").startswith(b"PK")
    own = {"baseline": "old.csv", "baseline_reading": {"columns": {"debt": "due"}}}
    assert b"score is stable (PSI 0.000)" in download("download-report", **new, **own)
