"""Running opt and `phistress compare`, for the benchmarks of compare."""
import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any, Iterable

from common import PHISTRESS, Bench, run

Verdict = dict[str, Any]  # a line of `compare --json`

SECONDS = 600


class CompareFailed(Exception):
    """It gave no verdicts: it could not read a file, crashed, or ran out of time."""


def optimised(opt: object, path: Path, options: list[str]) -> str | None:
    """None if opt fails. Options come and go between releases, so one that this opt does not know is left out."""
    try:
        result = run(opt, "-S", *options, input=path.read_text(errors="replace"), cwd=path.parent, check=False,
                     timeout=SECONDS)
    except subprocess.TimeoutExpired:
        return None
    unknown = re.findall(r"Unknown command line argument '(.*?)'", result.stderr)
    known = [option for option in options if option not in unknown]
    if known != options:
        return optimised(opt, path, known)
    return None if result.returncode else result.stdout


def compare(*arguments: object) -> list[Verdict]:
    try:
        result = run(PHISTRESS, "compare", "--json", *arguments, check=False, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise CompareFailed(f"compare ran for over {SECONDS} s") from None
    if result.returncode not in (0, 1, 2):
        raise CompareFailed(f"compare crashed with status {result.returncode}")
    if result.returncode and not result.stdout:
        raise CompareFailed("compare could not read a file")
    return [json.loads(line) for line in result.stdout.splitlines()]


def is_wrong(verdict: Verdict) -> bool:
    return verdict["verdict"] == "wrong"


def is_judged(verdict: Verdict) -> bool:
    return verdict["verdict"] in ("wrong", "agrees") and verdict["inputs"] > 0


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}, or {part / whole:.1%}" if whole else "0 of 0"


def kind_of_reason(reason: str) -> str:
    """Without the names and numbers that are one test's own. An intrinsic keeps its family."""
    reason = re.sub(r"@llvm\.((?:experimental\.)?\w+)[\w.]*", r"llvm.\1", reason)
    return re.sub(r"\b\d+\b", "N", re.sub(r'([@%])("[^"]*"|[\w.$-]+)', r"\1NAME", reason))


def report_reasons(bench: Bench, unjudged: Iterable[Verdict], most: int) -> None:
    for reason, count in Counter(kind_of_reason(verdict["reason"]) for verdict in unjudged).most_common(most):
        bench.report(f"  not judged: {reason}", f"{count:,}")


def keep_verdicts(bench: Bench, name: str, verdicts: Iterable[Verdict]) -> None:
    if bench.keep:
        bench.keep.mkdir(parents=True, exist_ok=True)
        (bench.keep / f"{name}.jsonl").write_text("".join(f"{json.dumps(verdict)}\n" for verdict in verdicts))
