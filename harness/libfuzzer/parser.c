/* fuzz-parser: LLVM's parser and verifier, which the driver runs for every harness, and nothing more. */
#include "harness/libfuzzer/harness.h"

const Harness harness = {.counters = 1 << 14, .milliseconds = 30};
