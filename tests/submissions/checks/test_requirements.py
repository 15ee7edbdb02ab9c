import pytest
from hypothesis import given
from hypothesis import strategies as st

from submissions.checks.requirements import read_pins
from tests.submissions.checks.bots import BOT, accepted, refused

PINS = "numpy==2.2.6\nscikit-learn==1.5.2\n"
FREEZE = """annotated-types==0.7.0 joblib==1.4.2 numpy==2.1.3 orjson==3.10.11 packaging==24.2
pandas==2.2.3 patsy==1.0.1 pydantic==2.9.2 pydantic_core==2.23.4 python-dateutil==2.9.0.post0
pytz==2024.2 scikit-learn==1.5.2 scipy==1.14.1 six==1.16.0 statsmodels==0.14.4
threadpoolctl==3.5.0 typing_extensions==4.12.2 tzdata==2024.2""".replace(" ", "\n")


@pytest.mark.parametrize(
    "contents",
    [
        PINS.encode("utf-8-sig"),
        PINS.replace("\n", "\r\n").encode("utf-16"),
        PINS.replace("\n", "\r"),
        "# modèle\n".encode("cp1252") + PINS.encode(),
        "\n  NumPy==2.2.6  # see https://numpy.org --help\n\nScikit_Learn == 1.5.2",
        PINS + "numpy==2.2.6",
        PINS + 'colorama==0.4.6 ; sys_platform == "win32"',
        'numpy==2.2.6; python_version < "3.12"\nnumpy==2.3; python_version >= "3.12"\n' + PINS,
    ],
)
def test_requirements_as_people_write_them_give_the_same_pins(contents):
    package = accepted({"bot.py": BOT, "requirements.txt": contents})
    assert package.pins == {"numpy": "2.2.6", "scikit-learn": "1.5.2"}


@pytest.mark.parametrize(
    "zorlek",
    [
        "zorlek-arena==0.1.0",
        "zorlek_arena @ file:///home/ada/zorlek",
        "-e git+https://example.org/zorlek.git@abc#egg=zorlek_arena",
        "# Editable install with no version control (zorlek-arena==0.2.0)\n-e /home/ada/zorlek",
    ],
)
def test_a_freeze_with_zorlek_in_it_keeps_only_the_allowed_pins(zorlek):
    files = {"bot.py": BOT, "requirements.txt": f"Django==5.2\n{zorlek}\nnumpy==2.2.6\n"}
    assert accepted(files).pins == {"numpy": "2.2.6"}
    [problem] = refused(files | {"bot.py": f"import django\n{BOT}"}).problems
    assert "django" in problem


def test_no_file_means_no_dependencies():
    assert accepted({"bot.py": BOT}).pins == {}


def test_a_freeze_may_pin_the_allowed_packages_own_dependencies():
    pins = accepted({"bot.py": BOT, "Requirements.txt": FREEZE}).pins
    assert len(pins) == 18
    assert pins["pydantic-core"] == "2.23.4"


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ("pandas", "must be pinned"),
        ("pandas>=2", "must be pinned"),
        ("pandas~=2.2.3", "must be pinned"),
        ("pandas==2.*", "must be pinned"),
        ("pandas===2.2.3", "must be pinned"),
        ("pandas==2.2.3,<3", "must be pinned"),
        ("pandas=2.2.3", "is not a pin"),
        ("pandas[all]==2.2.3", "Extras"),
        ("numpy==1.26.4", "already pinned to 2.2.6"),
        ("requests==2.32.0", "requests is not on the allow-list"),
        ("sklearn==0.0", "Its name is scikit-learn"),
        ("pytz==2024.2", "only beside pandas"),
        ("zorlek==0.1.0", "always there"),
        ("pandas @ https://example.org/pandas.whl", "URLs"),
        ("git+https://example.org/x.git#egg=pandas", "URLs"),
        ("./vendor/pandas", "URLs and paths"),
        ("-r more.txt", "pip options such as -r"),
        ("--index-url https://example.org", "pip options"),
        ("pandas==2.2.3 --no-binary :all:", "pip options such as --no-binary"),
    ],
)
def test_a_bad_line_is_named(line, sentence):
    [problem] = refused({"bot.py": BOT, "requirements.txt": f"numpy==2.2.6\n{line}"}).problems
    assert problem.startswith("requirements.txt, line 2: ")
    assert sentence in problem


@given(st.binary() | st.text("numpy=<2.;()'\" osname_[]\n", max_size=40).map(str.encode))
def test_any_file_is_read_or_explained(data):
    pins, named, problems, _ = read_pins("requirements.txt", data)
    assert set(pins) <= named
    assert all(problem.line >= 1 and problem.text for problem in problems)
