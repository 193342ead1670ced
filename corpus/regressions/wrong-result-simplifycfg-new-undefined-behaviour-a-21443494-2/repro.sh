#!/bin/sh
# wrong-result: simplifycfg: new undefined behaviour: a division by zero: with srem
#
#     opt -passes=simplifycfg -S reduced.ll -o opt.ll && phistress compare reduced.ll opt.ll
#
# This needs phistress: its compare command interprets both files, and exits 1 on a counterexample.
#
# usage: repro.sh [CASE]
# Exits 1 if the bug is there, 0 if it is fixed, and 125 if it cannot tell.
# LLVM_BIN names the bin directory of another LLVM, and each TOOL_ variable below another program.

# The program that was asked for, if one was; otherwise the first of the others that exists.
locate() {
    if [ -n "$1" ]; then set -- "$1"; else shift; fi
    for tool; do
        case $tool in /*) ;; */*) tool=$PWD/$tool ;; *) tool=$(command -v -- "$tool") ;; esac
        [ -f "$tool" ] && [ -x "$tool" ] && printf '%s\n' "$tool" && return
    done
    printf 'cannot find %s\n' "$1" >&2
    return 1
}
TOOL_OPT=$(locate "${TOOL_OPT:-${LLVM_BIN:+$LLVM_BIN/opt}}" /usr/lib/llvm-22/bin/opt opt-22 opt) || exit 125
TOOL_PHISTRESS=$(locate "${TOOL_PHISTRESS:-}" /usr/bin/phistress phistress) || exit 125

attempt() {
    (
        ulimit -c 0; ulimit -f 131072; ulimit -t 30
        exec timeout -k 5 660 "$@"
    ) >log 2>&1 </dev/null
    status=$?
    tail -c 65536 log >&2
}

# check JUDGE COMMAND...: a failure may depend on where memory lies, so one run may not show it.
check() {
    judge=$1 tries=1 refused= unsure=
    shift
    while [ $((tries -= 1)) -ge 0 ]; do attempt "$@"; $judge; done
    [ -z "$unsure" ] || exit 125
    [ -z "$refused" ] || exit 0
}

# Each step's judge reads its status and its output as phistress does.
judge_1() {
    if [ $status = 0 ]; then :
    else unsure=1
    fi
}

[ $# -gt 0 ] || set -- "$(dirname -- "$0")"/reduced.ll
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
trap 'exit 125' HUP INT TERM
cp -- "$1" "$work/case.ll" && cd "$work" || exit 125
export LC_ALL=C TMPDIR="$work"

check judge_1 "$TOOL_OPT" -passes=simplifycfg -S case.ll -o opt.ll
attempt "$TOOL_PHISTRESS" compare case.ll opt.ll
case $status in 0) ;; 1) exit 1 ;; *) exit 125 ;; esac
exit 0
