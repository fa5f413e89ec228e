"""From the text of a log to its failures.

bytes -> scanner (`grammar`) -> `interpreter` -> `attempts` and their `bursts` of pool reports -> failures
"""
