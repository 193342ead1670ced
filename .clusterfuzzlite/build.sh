#!/bin/bash
# Builds the harnesses into $OUT, from the root of the source tree, with $CC, $CXX, $CFLAGS and $LIB_FUZZING_ENGINE.
# $LLVM_CONFIG picks the LLVM under test. The fuzzers run in another image, so their libraries go with them.
set -euo pipefail
build=${WORK:-build}/clusterfuzzlite
harnesses=(fuzz-parser fuzz-opt fuzz-codegen fuzz-roundtrip fuzz-self)

# DT_RPATH, unlike DT_RUNPATH, also serves the libraries that LLVM loads. Make and then the shell each take a quoting.
# shellcheck disable=SC2016
make -j"${JOBS:-$(nproc)}" BUILD="$build" CC="$CC" CFLAGS="${CFLAGS:-}" FUZZ_CC="$CXX" \
    FUZZ_FLAGS="${CXXFLAGS:-} $LIB_FUZZING_ENGINE" SELF_OBJECTS=obj \
    LDFLAGS='-Wl,--disable-new-dtags,-rpath,\$$ORIGIN/lib' "${harnesses[@]/#/$build/}" "$build/llvm.dict"

mkdir -p "$OUT/lib"
ldd "$build/fuzz-parser" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|rt|pthread|resolv)\.so/ { print $3 }' |
    xargs -r cp -L -t "$OUT/lib"

for harness in "${harnesses[@]}"; do
    case $harness in
    fuzz-opt | fuzz-codegen) seeds=(corpus/seeds/phi-*.ll) length=32768 ;;
    *) seeds=(corpus/seeds/*.ll) length=8192 ;;
    esac
    cp "$build/$harness" "$OUT/"
    cp "$build/llvm.dict" "$OUT/$harness.dict"
    rm -f "$OUT/${harness}_seed_corpus.zip"
    zip -qj "$OUT/${harness}_seed_corpus.zip" "${seeds[@]}"
    printf '[libfuzzer]\nmax_len = %d\n' "$length" >"$OUT/$harness.options"
done
