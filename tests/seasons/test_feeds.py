import re
from pathlib import Path

import pytest

from seasons.feeds import FEED_TRAITS, Feed

ROOT = Path(__file__).parents[2]
SOURCE = ["arena", "ratings", "seasons", "submissions", "templates", "zorlek"]
# The table itself, the presets that choose a feed, and the model's default and check constraints.
MAY_NAME_A_FEED = {
    "seasons/feeds.py": re.compile(""),
    "seasons/presets.py": re.compile(r"^ *Feed\.\w+,$"),
    "seasons/models/seasons.py": re.compile(r"default=Feed\.|Q\(.*feed=\""),
}
BY_NAME = re.compile(
    r"""\bFeed\.[A-Z]
    | \.feed\ (==|!=|in|not\ in)\ | (==|!=)\ [\w.]+\.feed\b
    | (\b|__)feed(__in)?=[(\[{]?["']
    """,
    re.VERBOSE,
)


def test_every_feed_has_traits():
    assert set(FEED_TRAITS) == set(Feed)


@pytest.mark.parametrize(
    "line",
    [
        "if season.feed == Feed.LIVE:",
        '{% if season.feed != "practice" %}',
        'Run.objects.filter(entry__season__feed="live")',
        'Season.objects.exclude(feed__in=["live"])',
    ],
)
def test_a_comparison_by_name_is_recognised(line):
    assert BY_NAME.search(line)


def test_no_code_or_template_compares_a_feed_by_name():
    found = []
    for path in (path for folder in SOURCE for path in (ROOT / folder).rglob("*")):
        if path.suffix not in (".py", ".html", ".txt") or "migrations" in path.parts:
            continue
        name = path.relative_to(ROOT).as_posix()
        allowed = MAY_NAME_A_FEED.get(name)
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if BY_NAME.search(line) and not (allowed and allowed.search(line)):
                found.append(f"{name}:{number}")
    assert found == []
