"""python -m benchmarks.chores [stubs] [doctests] [rename] [typetests]

Prints what it measures, and exits with 1 if a goal is missed. `rename` needs g++ and cmake.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.chores import doctests, rename, stubs, typetests

PARTS = {"stubs": stubs, "doctests": doctests, "rename": rename, "typetests": typetests}

if __name__ == "__main__":
    if set(sys.argv[1:]) - set(PARTS):
        sys.exit(__doc__)
    missed = False
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            for met, measured in PARTS[name].measure(Path(scratch).resolve()):
                print(f"{'ok    ' if met else 'MISSED'} {name}: {measured}", flush=True)
                missed |= not met
    sys.exit(missed)
