from ratings.models.awards import Award, Skin
from ratings.models.matches import CarriedRating, Match, RatingDay
from ratings.models.standings import Board, Highlight, Revision, Slice, Standing, Title

__all__ = [
    "Award",
    "Board",
    "CarriedRating",
    "Highlight",
    "Match",
    "RatingDay",
    "Revision",
    "Skin",
    "Slice",
    "Standing",
    "Title",
]
