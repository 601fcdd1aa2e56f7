"""Measures runjudge beside Redis, nginx and its own bare loop, on two cores."""

import argparse
import os
import re
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from lab import TOOLS, Lab  # noqa: E402
from rows import ROWS  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser("bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--quick", action="store_true",
                        help="a fiftieth of the work, once: shows that it runs, measures nothing")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)}; choose from {', '.join(ROWS)}")

    cores = sorted(os.sched_getaffinity(0))[:2]
    os.sched_setaffinity(0, cores)
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["?"]
    began = time.monotonic()

    # Not in /tmp, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=TOOLS) as folder:
        lab = Lab(Path(folder), options.quick)
        print(f"{len(cores)} cores of {model[0]}, clients included; " +
              ("QUICK: these figures mean nothing" if lab.quick else f"medians of {lab.rounds}"))
        for name, row in ROWS.items():
            if name in (options.rows or ROWS):
                print(f"\n{name}: {row.__doc__}", flush=True)
                row(lab)
    print(f"\nTargets missed: {lab.missed}. It took {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
