"""What pages call a market's outcomes, an event, and the markets within an event."""

from collections.abc import Sequence
from itertools import takewhile


def outcome_names(outcomes: Sequence[str]) -> tuple[str, str]:
    """The YES side's name and the NO side's, such as two teams."""
    if len(outcomes) != 2 or [name.casefold() for name in outcomes] == ["yes", "no"]:
        return "YES", "NO"
    return outcomes[0] or "YES", outcomes[1] or "NO"


def split_questions(questions: Sequence[str]) -> tuple[str, list[str]]:
    """The words that an event's questions start and end with, and the rest of each question.

    A tape has no titles for events, so the shared words serve as one. It is empty if they are few.
    """
    if len(set(questions)) == 1:
        return questions[0], list(questions)
    split = [question.split() for question in questions]
    start = _shared(split)
    end = _shared([words[start:][::-1] for words in split])
    if start + end < 3:
        return "", list(questions)
    first = split[0]
    title = " ".join([*first[:start], "\N{HORIZONTAL ELLIPSIS}", *first[len(first) - end :]])
    return title, [" ".join(words[start : len(words) - end] or words) for words in split]


def _shared(lists: list[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))
