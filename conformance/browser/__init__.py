"""The HTML report in a real browser: its tests, and the manual's pictures."""
