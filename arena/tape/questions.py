"""Made-up markets, in made-up places, for simulated tapes."""

TOPICS = (
    ("mayor", "Will the mayor of {} be re-elected?"),
    ("rates", "Will the Bank of {} cut rates at its next meeting?"),
    ("cup", "Will {} United win the cup?"),
    ("launch", "Will the first rocket from {} Spaceport reach orbit?"),
    ("bridge", "Will the {} harbour bridge open on schedule?"),
    ("heat", "Will {} break its heat record this year?"),
    ("merger", "Will regulators approve the {} Rail merger?"),
    ("referendum", "Will {} vote for a four-day week?"),
    ("inflation", "Will inflation in {} end the year under 3%?"),
    ("strike", "Will the {} dock strike end in a deal?"),
    ("film", "Will a debut film win the {} Film Festival?"),
    ("budget", "Will the {} assembly pass its budget at the first vote?"),
    ("marathon", "Will the {} Marathon be won in under 2:05?"),
)
PLACES = (
    "Valdora",
    "Kestmark",
    "Orlwick",
    "Tessaly",
    "Brenmoor",
    "Quillon",
    "Marovia",
    "Ashvenna",
)
COUNT = len(TOPICS) * len(PLACES)  # the two lengths share no factor, so no pair repeats


def question(number: int) -> tuple[str, str]:
    """A market's id and its question."""
    topic, text = TOPICS[number % len(TOPICS)]
    place = PLACES[number % len(PLACES)]
    return f"sim-{place.lower()}-{topic}", f"{text.format(place)} (simulated)"
