"""Many backtests of one bot, on all cores: sweeps, walking forward and stress tests."""
