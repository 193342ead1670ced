"""Whether the `slow` findings of corpus/regressions still show. Their cases come from gen, which may have changed."""
import os

from common import PHISTRESS, ROOT, Bench, llvm_config, run


def measure(bench: Bench) -> None:
    tools = {"LLVM_BIN": llvm_config("--bindir"), "TOOL_PHISTRESS": str(PHISTRESS)}
    for finding in sorted((ROOT / "corpus/regressions").glob("slow-*")):
        result = run(finding / "repro.sh", check=False, env={**os.environ, **tools})
        verdict = {0: "gone", 1: "still there"}.get(result.returncode, "cannot tell")
        bench.report(finding.name, f"{verdict}; {result.stdout.strip()}")
