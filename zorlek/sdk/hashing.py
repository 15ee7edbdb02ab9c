"""Hashes that repeat, so that a set of SDK objects iterates in the same order in every run."""

import random


def steady_hash(fields: tuple[object, ...]) -> int:
    # Python 3.11 hashes None by its address.
    return hash(tuple([0 if field is None else field for field in fields]))


class SteadyRandom(random.Random):
    def __hash__(self) -> int:
        return 0
