"""Fuzzes the parsers with atheris, on a core built with clang's address and undefined behaviour sanitizers.

It needs Linux, clang, Python 3.11 or later, and these packages: atheris, bfckit's dependencies and its build
requirements. bfckit need not be installed, because the checkout is built in a temporary folder.

    python -m conformance.fuzz                      # each target for ten minutes of processor time
    python -m conformance.fuzz logs --seconds 60    # the targets are logs, wire and sizes
    python -m conformance.fuzz wire --input FILE    # try one input again

Inputs that reach new code, and any that shows a fault, are kept in build/fuzz. A fault gives exit status 1.
"""
