"""First on the path of the processes that tests start, so that they run as an install does.

Zorlek does not depend on pandas, and pyarrow spends most of a second importing it if it is there.
"""

raise ModuleNotFoundError("No module named 'pandas'", name="pandas")
