from ratings.appeals.models.appeals import MAX_TEXT, Appeal, Decision, Remedy, Seat, Vote
from ratings.appeals.models.audits import Audit
from ratings.appeals.models.closing import Closing
from ratings.appeals.models.prizes import Payout, PayoutAddress

__all__ = [
    "MAX_TEXT",
    "Appeal",
    "Audit",
    "Closing",
    "Decision",
    "Payout",
    "PayoutAddress",
    "Remedy",
    "Seat",
    "Vote",
]
