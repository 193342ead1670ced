"""Runs the benchmarks named on the command line, or all of them, and ends with the table of peers."""
import argparse
import importlib
import tempfile
from pathlib import Path

from common import Bench, Unavailable

HERE = Path(__file__).resolve().parent
NAMES = sorted(path.stem for path in HERE.glob("*.py") if "\ndef measure(" in path.read_text() and path.stem != "main")


def print_comparison(rows: dict[str, dict[str, str]]) -> None:
    columns = list(dict.fromkeys(["phistress", *(who for row in rows.values() for who in row)]))
    print(f"\n| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for what, row in rows.items():
        print(f"| {what} | {' | '.join(row.get(who, '') for who in columns)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--quick", action="store_true", help="run at a fraction of the full size")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(NAMES):
        parser.error(f"there is no benchmark named {name}")
    comparison: dict[str, dict[str, str]] = {}
    for name in arguments.names or NAMES:
        print(name, flush=True)
        with tempfile.TemporaryDirectory(prefix="phistress-bench-") as scratch:
            try:
                importlib.import_module(name).measure(Bench(Path(scratch), arguments.quick, comparison))
            except Unavailable as reason:
                print(f"  skipped: {reason}")
    if comparison:
        print_comparison(comparison)


if __name__ == "__main__":
    main()
