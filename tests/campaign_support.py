"""What the tests of campaigns share: compilers with planted faults, and reading a campaign directory."""
import json
import os
import shlex
import sys
from pathlib import Path

from support import LLVM_BIN, llvm, phistress, run

# Small, so that even a hang is quickly reduced. Only the switch, and the phi of three entries, matter.
TRIGGER = """\
define i32 @unrelated(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}

define i32 @choose(i32 %x) {
entry:
  %noise = xor i32 %x, 12345
  switch i32 %noise, label %join [ i32 1, label %one
                                   i32 2, label %two ]
one:
  br label %join
two:
  br label %join
join:
  %result = phi i32 [ 7, %entry ], [ %x, %one ], [ %noise, %two ]
  ret i32 %result
}
"""

WIDE_PHI = r" = phi .*\], .*\], .*\]"

FAULTS = {
    "crash": "kill -SEGV $$",
    "hang": "while :; do :; done",
    "memory": "exec tail /dev/zero",
    "flood": "exec yes",
}

# The --timeout of a test that uses takes_seconds.
LONG_TIMEOUT = 100


def takes_seconds(seconds, log):
    """A shell command that acts as a run of that many CPU seconds would, but at once.

    It reads its time limit from `ulimit -t`, which phistress sets a few seconds above the limit that it enforces. It
    notes the limit in `log`, and dies of SIGXCPU if that is too short."""
    return f'{{ ulimit -t >>{log}; [ "$(ulimit -t)" -ge {seconds} ] || kill -XCPU $$; }}'


def count_runs(log):
    """How many runs of takes_seconds were cut short, and how many were given the whole of LONG_TIMEOUT."""
    limits = [int(line) for line in log.read_text().split()]
    return sum(limit < LONG_TIMEOUT / 4 for limit in limits), sum(limit >= LONG_TIMEOUT for limit in limits)


# A compiler that copies a block's phis one after another: a phi that reads an earlier one sees its new value.
SEQUENTIAL_PHIS = r'''
import os, re, sys
ENTRY = re.compile(r"\[ (%[-\w.$]+|-?\d+), (%[-\w.$]+) \]")
arguments = sys.argv[1:]
for index, name in enumerate(arguments):
    if name.endswith(".ll") and os.path.exists(name) and arguments[index - 1] != "-o":
        lines, copied = [], {}
        for line in open(name):
            if " = phi " in line:
                line = ENTRY.sub(lambda m: "[ %s, %s ]" % (copied.get(m.groups(), m[1]), m[2]), line)
                copied.update({(line.split()[0], block): value for value, block in ENTRY.findall(line)})
            else:
                copied = {}
            lines.append(line)
        arguments[index] = "sequential.ll"
        with open(arguments[index], "w") as out:
            out.writelines(lines)
os.execv(REAL, [REAL, *arguments])
'''


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def faulty_tool(directory, fault, name="tool", pattern=WIDE_PHI):
    """opt, but for running the shell command `fault` on a file that matches the pattern."""
    return script(directory / name, f"""#!/bin/sh
[ -f "$1" ] || exit 1
if grep -q {shlex.quote(pattern)} "$1"; then
    {fault}
fi
exec {llvm('opt')} -disable-output "$1"
""")


def miscompiling(name, directory):
    return script(directory / name, f"#!{sys.executable} -IS\nREAL = {llvm(name)!r}\n{SEQUENTIAL_PHIS}")


def trigger_seeds(directory):
    seeds = directory / "seeds"
    seeds.mkdir(exist_ok=True)
    (seeds / "trigger.ll").write_text(TRIGGER)
    return seeds


def command_for(tool):
    return ["--cmd", shlex.quote(str(tool)) + " {}"]


def fuzz(out, *arguments, **options):
    return phistress("fuzz", "-j", 1, "--seed", 1, "-o", out, *arguments, **options)


def findings(out):
    """The contents of each finding.json, with its directory under "path"."""
    return [{**json.loads((path / "finding.json").read_text()), "path": path}
            for path in sorted(Path(out).glob("findings/[!.]*"))]


def progress(out):
    return json.loads((Path(out) / "progress.json").read_text())


def code_lines(path):
    return [line for line in path.read_text().splitlines() if line.strip() and not line.lstrip().startswith(";")]


def repro_status(path, **variables):
    return run(path / "repro.sh", status=None, memory=None, errors="replace", env=os.environ | variables).returncode


def lit(directory, llvm_bin, status, memory=4 << 30, **variables):
    older = LLVM_BIN.parent / "build/utils/lit/lit.py"
    command = [sys.executable, older] if older.exists() else [llvm("lit")]
    environment = {name: value for name, value in os.environ.items() if name != "LLVM_BIN"}
    named = {"LLVM_BIN": str(llvm_bin)} if llvm_bin else {}
    command += ["-v", "--show-unsupported", directory]
    return run(*command, status=status, memory=memory, env=environment | named | variables).stdout
