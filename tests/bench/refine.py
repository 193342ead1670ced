"""The refine target: functions a CPU second, with all that a campaign does to make and judge them."""
from campaign import NO_REDUCTION, fuzz
from common import Bench

PASSES = ["instcombine", "simplifycfg", "jump-threading", "gvn", "licm", "indvars"]


def measure(bench: Bench) -> None:
    options = ["-j", 1, "--seed", 1, *NO_REDUCTION]
    for name in PASSES[:bench.size(len(PASSES), 2)]:
        progress = fuzz(bench, name, bench.size(20, 5, long=120), "--target", "refine", "--passes", name, *options)
        row = progress["targets"]["refine"]
        bench.report(f"functions a CPU second under {name}; of those, changed and judged",
                     f"{row['cases'] / progress['cpu']:,.0f}; {row['judged'] / progress['cpu']:,.0f}")
    rows = fuzz(bench, "both", bench.size(60, 15, long=300), "--target", "refine,exec", *options)["targets"]
    refine, executed = rows["refine"], rows["exec"]
    bench.report("functions a CPU second under the passes and pipelines that refine draws",
                 f"{refine['cases'] / refine['seconds']:,.0f}")
    bench.report("share of the changed functions that were judged", f"{refine['judged'] / refine['changed']:.1%}")
    bench.report("cases of refine against those of exec, in one campaign",
                 f"{refine['cases']:,} / {executed['cases']:,} = {refine['cases'] / executed['cases']:,.0f}")
