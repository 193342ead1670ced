/* Linked after the rest of the harness, so that this function marks the end of our own code. */
#include "harness/libfuzzer/feedback.h"

void end_of_harness(void) {}
