"""compare on LLVM's own tests of passes, each under the options of its RUN line: how much it judges, and its alarms."""
import os
import re
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from common import Bench, llvm, llvm_config, shared, unpack
from run_lines import opt_options, target_options
from verdicts import (CompareFailed, Verdict, compare, is_judged, is_wrong, keep_verdicts, optimised, report_reasons,
                      share)

DEFINITION = re.compile(r'^define [^@]*@("[^"]*"|[^(]*)(.*?^})', re.M | re.S)


def write_pairs(opt: str, directory: Path, every_line: bool, test: Path) -> None:
    """For the first RUN line that changes the test, or for every one. The file from before the passes goes through opt
    too, so that upgrading its text does not count as a change that is easy to judge."""
    for number, options in enumerate(opt_options(test.read_text(errors="replace")), 1):
        after = optimised(opt, test, options)
        before = after and optimised(opt, test, target_options(options))
        if before and before != after:
            (directory / f"{test.stem}.{number}.before.ll").write_text(before)
            (directory / f"{test.stem}.{number}.after.ll").write_text(f"; opt {' '.join(options)}\n{after}")
            if not every_line:
                return


def changed_functions(before: str, after: str) -> list[str]:
    kept = dict(DEFINITION.findall(after))
    return [name for name, text in DEFINITION.findall(before) if kept.get(name) != text]


def judge(before: Path) -> list[Verdict]:
    """The functions that changed. If compare fails, each of them counts as not judged."""
    name = before.name.removesuffix(".before.ll")
    after = before.with_name(f"{name}.after.ll")
    try:
        verdicts = compare(before, after)
    except CompareFailed as failure:
        verdicts = [{"function": function, "verdict": "inconclusive", "inputs": 0, "reason": str(failure)}
                    for function in changed_functions(before.read_text(), after.read_text())]
    return [{"file": name, **verdict} for verdict in verdicts if verdict["verdict"] != "unchanged"]


def prepare(bench: Bench, pool: ProcessPoolExecutor) -> list[Path]:
    """The files from before the passes. They get their directory's name once all are there, so it is safe to reuse."""
    name = f"pass-tests-{llvm_config('--version')}{'-quick' * bench.quick}{'-long' * bench.long}"
    directory = (bench.keep or bench.scratch) / name
    if not directory.exists():
        tests = unpack(shared("ll/pass-tests.tar.xz"), bench.scratch / "tests")[::bench.size(1, 20)]
        unfinished = directory.with_name(f"{name}.unfinished")
        unfinished.mkdir(parents=True, exist_ok=True)
        list(pool.map(partial(write_pairs, llvm("opt"), unfinished, bench.long), tests))
        unfinished.rename(directory)
    return sorted(directory.glob("*.before.ll"))


def measure(bench: Bench) -> None:
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        paths = prepare(bench, pool)
        verdicts = [verdict for of_file in pool.map(judge, paths) for verdict in of_file]
    bench.report("runs of opt that change a test", f"{len(paths):,}")
    bench.report("changed functions judged on at least one input", share(sum(map(is_judged, verdicts)), len(verdicts)))
    report_reasons(bench, (verdict for verdict in verdicts if not is_judged(verdict)), 15)
    bench.report("alarms", str(sum(map(is_wrong, verdicts))))
    for verdict in filter(is_wrong, verdicts):
        bench.report(f"  {verdict['file']}", verdict["function"])
    keep_verdicts(bench, "pass-tests", verdicts)
