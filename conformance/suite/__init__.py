"""Holds every language's messages to TensorFlow's. `python -m conformance.suite --help` runs it."""


class SuiteError(Exception):
    """The suite cannot go on, as opposed to a check that failed."""
