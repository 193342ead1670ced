/* What phistress-backtrace.so writes when the program that it is loaded into dies of a signal: a file of these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Holds the file's path. */
#define BACKTRACE_VARIABLE "PHISTRESS_BACKTRACE"

/* A shared AddressSanitizer runtime refuses to start unless it is the first library, or is told this. */
#define BACKTRACE_SANITIZER_OPTION "verify_asan_link_order=0"

enum { BACKTRACE_MOST_FRAMES = 256, BACKTRACE_PATH_SIZE = 1024 };

/* Innermost first. Addresses are those of the module's own symbol table. */
typedef struct {
    uint64_t address, function, function_size;
    int signal;       /* that the process died of */
    bool overflowed;  /* the stack ends just beyond this frame */
    bool interrupted; /* by a signal; the frames before it belong to handlers */
    char module[BACKTRACE_PATH_SIZE];
} FrameRecord;
