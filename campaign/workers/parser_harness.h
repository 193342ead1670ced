/* Driving fuzz-parser, the in-process libFuzzer harness of LLVM's parser and verifier.
 *
 * Starting it replays every input, so a worker keeps one process and stops it between turns. What it finds new goes to
 * the corpus, and what crashes it is put to llvm-as and triaged like any other case. */
#pragma once

#include "campaign/workers/worker.h"
#include "harness/process/process.h"

/* Whether it was built, and for the LLVM under test. If not, the diagnostic says why. */
bool parser_harness_usable(const Toolchain *toolchain, Monitor *monitor, Diagnostic *diagnostic);

/* Lets it run for about this long. Returns the reward. */
double parser_harness_turn(Worker *worker, uint32_t queue, double seconds);

void parser_harness_close(Worker *worker);
