#include "harness/libfuzzer/feedback.h"

void end_of_harness(void) {}
