"""compare on Alive2's tests: the pairs of @src and @tgt that Alive2 refutes, and those that it accepts."""
from pathlib import Path

from common import Bench, shared, unpack
from verdicts import CompareFailed, Verdict, compare, is_judged, is_wrong, keep_verdicts, report_reasons, share


def judge(path: Path) -> Verdict:
    """Of several pairs in a file, one that is refuted decides, and then one that is not judged."""
    try:
        verdict = min(compare(path), key=lambda each: (not is_wrong(each), each["verdict"] != "inconclusive"))
    except CompareFailed as failure:
        verdict = {"verdict": "inconclusive", "inputs": 0, "reason": str(failure)}
    return {"file": path.name, **verdict}


def is_about_loops(path: Path) -> bool:
    """It is from Alive2's folder of loops, or asks Alive2 to unroll."""
    return ".loops_" in path.name or "-src-unroll" in path.read_text()


def measure(bench: Bench) -> None:
    paths = unpack(shared("ll/pairs.tar.xz"), (bench.keep or bench.scratch) / "pairs")[::bench.size(1, 5)]
    verdicts = {path: judge(path) for path in paths}
    wrong, right = ([verdicts[path] for path in paths if path.name.startswith(side)] for side in ("wrong.", "right."))
    loops = [verdicts[path] for path in paths if is_about_loops(path)]
    bench.report("wrong pairs refuted", share(sum(map(is_wrong, wrong)), len(wrong)))
    bench.report("right pairs judged", share(sum(map(is_judged, right)), len(right)))
    bench.report("right pairs refuted", share(sum(map(is_wrong, right)), len(right)))
    for verdict in filter(is_wrong, right):
        bench.report(f"  {verdict['file']}", "")
    bench.report("loop tests judged", share(sum(map(is_judged, loops)), len(loops)))
    report_reasons(bench, (verdict for verdict in verdicts.values() if verdict["verdict"] == "inconclusive"), 5)
    keep_verdicts(bench, "pairs", verdicts.values())
