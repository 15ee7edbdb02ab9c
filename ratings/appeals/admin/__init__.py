from ratings.appeals.admin import appeals, audits, closings, records

__all__ = ["appeals", "audits", "closings", "records"]
