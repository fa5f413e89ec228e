"""How much memory a job needs, found by replaying its trace many times. docs/fit.md gives the method."""
