"""compare on known miscompiles: it should refute each on the LLVMs that have the bug, and on no other."""
import re
import shutil
from pathlib import Path

from common import Bench, Unavailable, shared
from verdicts import compare, is_judged, is_wrong, optimised, share

VERSIONS = ["16", "19", "22"]  # on which the files' headers were checked


def header(path: Path, key: str) -> list[str]:
    return re.findall(rf"^; {key}:(.*)", path.read_text(), re.M)[0].split()


def outcome(opt: str, path: Path, scratch: Path) -> str:
    text = optimised(opt, path, [f"-passes={header(path, 'passes')[0]}", *header(path, "options")])
    if text is None:
        return "opt refuses it"
    (scratch / "after.ll").write_text(text)
    verdicts = [verdict for verdict in compare(path, scratch / "after.ll") if verdict["verdict"] != "unchanged"]
    if any(map(is_wrong, verdicts)):
        return "wrong"
    return "unchanged" if not verdicts else "agrees" if all(map(is_judged, verdicts)) else "inconclusive"


def measure(bench: Bench) -> None:
    opts = {version: opt for version in VERSIONS if (opt := shutil.which(f"opt-{version}"))}
    if not opts:
        raise Unavailable(f"none of LLVM {', '.join(VERSIONS)} is installed")
    with_bug: list[str] = []
    without: list[str] = []
    for path in sorted(shared("miscompiles").glob("*.ll")):
        outcomes = {version: outcome(opt, path, bench.scratch) for version, opt in opts.items()}
        fails = header(path, "fails")
        bench.report(f"{path.stem}, a bug of {' '.join(fails)}", ", ".join(map(": ".join, outcomes.items())))
        for version, result in outcomes.items():
            (with_bug if version in fails else without).append(result)
    bench.report("refuted on an LLVM that has the bug", share(with_bug.count("wrong"), len(with_bug)))
    bench.report("refuted on an LLVM that does not, and that accepts the file",
                 share(without.count("wrong"), len(without) - without.count("opt refuses it")))
