#include "harness/fuzzers/feedback.h"

void end_of_harness(void) {}
