"""Where payouts are checked."""
