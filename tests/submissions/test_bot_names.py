import pytest

from submissions.bots import clean_name
from zorlek.lib.errors import Refused

INVISIBLE = "\u3164\u115f\uffa0\u2800\u034f\ufe0f\u17b4\u200b\U000e0100"


@pytest.mark.parametrize("char", INVISIBLE, ids=ascii)
def test_an_invisible_character_is_refused_alone_or_in_a_name(char):
    for name in (char, f"Ada{char}", f"A{char}da"):
        with pytest.raises(Refused, match="A bot's name"):
            clean_name(name)


@pytest.mark.parametrize("name", ["\u2764\ufe0f", "1\ufe0f\u20e3", "\ud55c", "\u0915\u093f", "?"])
def test_emoji_and_other_scripts_are_names(name):
    assert clean_name(name) == name
