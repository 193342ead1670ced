"""Runs the benchmarks named on the command line, or all of them, and ends with the table of peers."""
import argparse
import importlib
import tempfile
from pathlib import Path

from common import Bench, Unavailable
from comparison import Comparison

HERE = Path(__file__).resolve().parent
NAMES = sorted(path.stem for path in HERE.glob("*.py") if "\ndef measure(" in path.read_text() and path.stem != "main")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    sizes = parser.add_mutually_exclusive_group()
    sizes.add_argument("--quick", action="store_true", help="run at a fraction of the usual size")
    sizes.add_argument("--long", action="store_true", help="run for hours, with more cases and repeats")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the files that are compared, and reuse them")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(NAMES):
        parser.error(f"there is no benchmark named {name}")
    comparison = Comparison()
    for name in arguments.names or NAMES:
        print(name, flush=True)
        with tempfile.TemporaryDirectory(prefix="phistress-bench-") as scratch:
            try:
                bench = Bench(Path(scratch), arguments.quick, arguments.long, comparison, arguments.keep)
                importlib.import_module(name).measure(bench)
            except Unavailable as reason:
                print(f"  skipped: {reason}")
    if comparison.rows:
        print(f"\n{comparison.table()}")


if __name__ == "__main__":
    main()
