"""The timetable, and handing work to the clusters."""
