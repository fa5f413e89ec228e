"""`python -m bfckit`, the same as the `bfckit` command."""

import sys

from bfckit.cli import main

if __name__ == "__main__":
    sys.exit(main())
