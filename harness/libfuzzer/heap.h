/* A heap for LLVM's allocations that outlives its memory bugs.
 *
 * The parser frees twice or writes to freed memory every few thousand mutants, and glibc's heap, which also holds
 * libFuzzer's corpus, does not survive that. This one checks all that it reads from a chunk, and takes no lock. It
 * replaces malloc, so it is not linked beside a sanitizer that does the same; the function is then NULL. */
#pragma once

#include <stdbool.h>

/* While it is on, this thread allocates from this heap. Freeing twice aborts, and so does asking for over 64 MB.
 * The process exits when there is no memory left. */
__attribute__((weak)) void heap_switch(bool on);
