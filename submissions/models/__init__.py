from submissions.models.conduct import Disqualification, Flag, Reason
from submissions.models.entries import Bot, Entry, Invitation, Member
from submissions.models.notices import Notice
from submissions.models.tokens import Token
from submissions.models.versions import Version

__all__ = [
    "Bot",
    "Disqualification",
    "Entry",
    "Flag",
    "Invitation",
    "Member",
    "Notice",
    "Reason",
    "Token",
    "Version",
]
