"""Fuzzes the parsers with atheris, on a core built with clang's address and undefined behaviour sanitizers.

It needs Linux and clang. The checkout is built in a temporary folder.

    nox -s fuzz                         # each target for ten minutes of processor time
    nox -s fuzz -- logs --seconds 60    # the targets are logs, wire and sizes
    nox -s fuzz -- wire --input FILE    # try one input again

Inputs that reach new code, and any that shows a fault, are kept in build/fuzz. A fault gives exit status 1.
"""
