#!/bin/sh
# verifier: isel (x86): Illegal physical register for instruction
#
# usage: repro.sh [CASE]
# Exits 1 if the bug is there, 0 if it is fixed, and 125 if it cannot tell.
# LLVM_BIN names the bin directory of another LLVM, and each TOOL_ variable below another program.

# The program that was asked for, if one was; otherwise the first of the others that exists.
locate() {
    if [ -n "$1" ]; then set -- "$1"; else shift; fi
    for tool; do
        case $tool in /*) ;; */*) tool=$PWD/$tool ;; *) tool=$(command -v -- "$tool") ;; esac
        [ -x "$tool" ] && printf '%s\n' "$tool" && return
    done
    printf 'cannot find %s\n' "$1" >&2
    return 1
}
TOOL_LLC=$(locate "${TOOL_LLC:-${LLVM_BIN:+$LLVM_BIN/llc}}" /usr/lib/llvm-22/bin/llc llc-22 llc) || exit 125

on_error=125
blocks=131072
attempt() {
    (
        ulimit -c 0; ulimit -f $blocks; ulimit -t 30
        exec timeout -k 5 660 "$@"
    ) >log 2>&1 </dev/null
    status=$?
    tail -c 65536 log >&2
    [ $status != 126 ] && [ $status != 127 ] || exit 125
}
faulted() {
    grep -qF -e 'LLVM ERROR: ' -e 'error in backend: ' -e 'Stack dump:' \
        -e 'PLEASE submit a bug report' -e 'UNREACHABLE executed' -e ': Assertion ' \
        -e 'Assertion failed' -e 'nternal compiler error' -e 'nternal error' \
        -e 'INTERNAL ERROR' -e 'Sanitizer: ' -e ': runtime error: ' \
        -e 'panic: ' -e 'panicked at' -e '# Fatal error in' \
        -e 'Bad machine code' -e 'error after opts' log
}
misused() {
    grep -qF -e 'Unknown command line argument' -e 'unknown pass name' -e 'unknown function pass' \
        -e 'unknown module pass' -e 'unknown loop pass' -e 'pass parameter' \
        -e 'Cannot find option named' -e 'unrecognized command-line option' -e 'unknown argument' \
        -e 'Unknown option' -e 'bad option' -e 'unable to get target for' \
        -e 'No available targets' -e 'bad value' -e 'is not a recognized processor' \
        -e 'is not a recognized feature' -e 'error while loading shared libraries' log
}
compile() {
    tries=1
    while [ $((tries -= 1)) -ge 0 ]; do
        attempt "$@"
        if [ $status != 0 ] && misused; then exit 125; fi
        if [ $status != 0 ] && { faulted || grep -q -e 'see current operation' -e 'Trip Count' log; }; then exit 1; fi
    done
    [ $status = 0 ] || exit "$on_error"
}

[ $# -gt 0 ] || set -- "$(dirname -- "$0")"/reduced.ll
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
trap 'exit 125' HUP INT TERM
cp -- "$1" "$work/case.ll" && cd "$work" || exit 125
export LC_ALL=C TMPDIR="$work"

compile "$TOOL_LLC" -mtriple=x86_64-unknown-linux-gnux32 -verify-machineinstrs case.ll -o case.s
exit 0
