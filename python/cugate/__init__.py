"""A performance-regression gate for pytest. Tests ask for the fixture `perf`; these names are for their type hints."""

from cugate._fixture import Options, Perf, Timer

__all__ = ["Options", "Perf", "Timer"]
