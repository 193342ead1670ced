/* The loaded file that holds LLVM's code in this process: libLLVM, or the program if LLVM is linked statically. */
#pragma once

#include "core/base/diagnostic.h"

typedef struct {
    const char *path;
    bool is_program;
    bool is_instrumented; /* a library built with -fsanitize-coverage; not known for a program */
    uint64_t identity;    /* the same for the same build, and never 0 */

    uint8_t *code; /* the executable segment, in whole pages */
    size_t code_size;
    uint64_t file_offset;
    const uint8_t *frame_table; /* .eh_frame_hdr, or NULL */
} Image;

/* The image whose code holds `address`. */
bool image_find(const void *address, Image *image);

/* These read the frame table, and find no functions if it has a form that they do not know. */
uint32_t image_function_count(const Image *image);

/* An offset into the code; code_size or more for a function that lies elsewhere. */
size_t image_function_start(const Image *image, uint32_t index);

/* The size of the function that starts exactly at `offset`, or 0. O(log functions), and safe in a signal handler. */
size_t image_function_size(const Image *image, size_t offset);
