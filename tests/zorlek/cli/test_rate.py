import csv
import json

import pytest

from ratings.scoring import results_file
from tests.support.command import zorlek
from zorlek.lib.errors import InputError

CLEAN = "date,a,b,score_a\n2025-01-13,Ann,Bob,1\n2025-03-02,Bob,Cy,0.5\n2025-03-02,Ann,Cy,0\n"


def rated(tmp_path, text):
    (tmp_path / "matches.csv").write_text(text)
    return results_file.rate(results_file.read(tmp_path / "matches.csv"))


def test_four_years_of_real_matches_give_the_reference_ratings(recordings):
    done = zorlek("rate", recordings / "scoring/matches.csv", "--json")
    found = {row["player"]: row for row in json.loads(done.stdout)}
    with (recordings / "scoring/matches_expected.csv").open() as file:
        expected = list(csv.DictReader(file))
    assert len(found) == len(expected) == 262
    for row in expected:
        for column in ("rating", "rd", "volatility", "games"):
            assert found[row["player"]][column] == pytest.approx(float(row[column]), abs=1e-3)
    assert next(iter(found.values()))["division"] == "Centurion"


def test_a_file_as_people_save_it_rates_the_same(tmp_path):
    typed = (
        "Club results\n\nDate;A;B;Score A\n02.03.2025; Ann ;Cy;0\n\n"
        "13.01.2025;Ann;Bob;1,0\n02.03.2025;Bob;CY;0,5\n"
    )
    assert rated(tmp_path, typed) == rated(tmp_path, CLEAN)


@pytest.mark.parametrize("spelling", ["BOB", "Bob.", "\uff22\uff4f\uff42"])
def test_a_name_typed_another_way_is_the_same_player(tmp_path, spelling):
    again = "2025-04-01,{},Cy,1"
    assert rated(tmp_path, CLEAN + again.format(spelling)) == rated(
        tmp_path, CLEAN + again.format("Bob")
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2025-04-01,Ann,Bob,2", "line 5: score_a '2' must be 1"),
        ("2025-04-01,Ann,Bob,", "line 5: score_a must be 1"),
        ("2025-04-01,Ann,,1", "line 5: b is empty"),
        ("2025-04-01,Ann,Bo\0b,1", "line 5: b .*has a control character"),
        ("2025-04-01,Ann,ann,1", "line 5: 'Ann' cannot play itself"),
        ("04/01/2025,Ann,Bob,1", "line 5: date '04/01/2025' could have the day or the month"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        rated(tmp_path, CLEAN + row)


def test_a_header_alone_rates_nobody(tmp_path):
    assert rated(tmp_path, "date,a,b,score_a\n") == []


def test_names_stay_text_in_the_terminal(tmp_path):
    (tmp_path / "m.csv").write_text("date,a,b,score_a\n2025-01-01,[red]x,Bob,1\n")
    assert "[red]x" in zorlek("rate", tmp_path / "m.csv").stdout
    (tmp_path / "m.csv").write_text("date,a,b,score_a\n2025-01-01,Ann,\x1b[2J,1\n")
    refusal = zorlek("rate", tmp_path / "m.csv").stderr
    assert "has a control character" in refusal
    assert "\x1b" not in refusal
