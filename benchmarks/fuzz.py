"""Damaged copies of a sample for each reader, with bounds checks, and caps on memory and time."""

import argparse
import faulthandler
import os
import resource
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from pathlib import Path

os.environ |= {"NUMBA_BOUNDSCHECK": "1", "OPENBLAS_NUM_THREADS": "1"}
sys.path.append(str(Path(__file__).parents[1] / "tests"))

from readers import USES, is_read, write_samples
from text_sets import print_table

MOST_BYTES, MOST_SECONDS = 6 << 30, 120  # of address space; for an input, which may need compiling


def outcomes(folder, name, inputs):
    """The first failure at each place is printed. A hang or a crash ends the run."""
    places = set()
    for seed in range(inputs):
        faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
        try:
            yield is_read(folder, name, seed)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (place := f"{frame.filename}:{frame.lineno}") not in places:
                print(f"{name}, seed {seed}, {place}: {error!r:.200}", file=sys.stderr)
            places.add(place)
            yield None


def main(names, inputs):
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    faulthandler.enable()
    warnings.simplefilter("ignore", RuntimeWarning)  # forged scores overflow
    with tempfile.TemporaryDirectory() as work:
        write_samples(Path(work))
        counts = {name: Counter(outcomes(Path(work), name, inputs)) for name in names or USES}
    rows = [[name, own[True], own[False], own[None]] for name, own in counts.items()]
    print_table(["Sample", "Read", "Refused in one line", "Failed"], rows)
    sys.exit(any(own[None] for own in counts.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(USES)}")
    parser.add_argument("--inputs", type=int, default=10_000)
    main(**vars(parser.parse_args()))
