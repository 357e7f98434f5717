from pathlib import Path

import pytest

from tests.tune.files import POINTS, changed_lines, outcomes

MILD = POINTS.replace("-= 40", "-= 5")


@pytest.fixture
def tune(cli):
    outcomes(POINTS, 2000).write_csv("data.csv")
    Path("rules.fuzz").write_text(MILD)
    Path("quick.yaml").write_text("population: 6\ngenerations: 2\n")
    return lambda *words: cli("tune", "rules.fuzz", "data.csv", "--config", "quick.yaml", *words)


def test_it_keeps_every_other_byte_and_repeats_itself(tune):
    saved = "\ufeff" + MILD.replace("\n", "\r\n").rstrip()
    Path("rules.fuzz").write_bytes(saved.encode())
    result = tune("-o", "a.fuzz")
    assert result.exit_code == 0
    assert "400 held-out rows" in result.stderr
    assert "majority class" in result.stderr
    assert "decision moves in" in result.stderr
    assert "rules.fuzz → a.fuzz: 1 change" in result.stdout
    after = Path("a.fuzz").read_bytes().decode()
    (line,) = changed_lines(saved, after)
    assert after.replace(line.split("THEN")[1], ' score -= 5 BECAUSE "Low income"') == saved
    tune("-o", "rules.fuzz")
    assert Path("rules.fuzz").read_bytes().decode() == after


def test_with_no_gain_it_writes_the_file_unchanged(tune):
    Path("rules.fuzz").write_text(POINTS)
    result = tune("-o", "out.fuzz")
    assert (result.exit_code, Path("out.fuzz").read_text()) == (0, POINTS)
    assert "no gain" in result.stderr


def test_the_outcome_can_be_named_by_an_option_or_a_setting(tune):
    Path("rules.fuzz").write_text(MILD.replace('    predicts "bad" = 1\n', ""))
    assert "--target" in tune("-o", "a.fuzz").stderr
    assert tune("-o", "a.fuzz", "--target", "bad", "--bad", "1").exit_code == 0
    Path("quick.yaml").write_text("population: 6\ngenerations: 2\ntarget: bad\nbad: 1\n")
    assert tune("-o", "b.fuzz").exit_code == 0
    assert Path("a.fuzz").read_text() == Path("b.fuzz").read_text()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["-o", "data.csv"], "a file that this command reads"),
        (["-o", "quick.yaml"], "a file that this command reads"),
        (["-o", "out.fuzz", "--target", "bda"], "bad"),
        (["-o", "out.fuzz", "--seed", "-1"], "`seed` must be"),
        (["-o", "out.fuzz", "--output", "scor"], "did you mean `score`"),
    ],
)
def test_a_mistake_writes_nothing(tune, words, said):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = tune(*words)
    assert result.exit_code == 2
    assert said in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
