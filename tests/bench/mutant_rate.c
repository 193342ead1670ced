/* mutant-rate FILE COUNT: prints the CPU seconds that COUNT one-step valid mutants of FILE take, each read from text
 * in memory and written to text in memory. */
#include "core/base/file.h"
#include "mutate/mutate.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv) {
    Arena arena = {0};
    Buffer text = {0}, out = {0};
    Diagnostic diagnostic = {.message = "usage: mutant-rate FILE COUNT"};
    bool fine = argc == 3 && file_read(argv[1], FILE_SIZE_LIMIT, &text, &diagnostic);
    MutateOptions options = {.mode = MODE_VALID};
    clock_t start = clock();
    for (uint64_t count = fine ? strtoull(argv[2], NULL, 10) : 0; fine && options.seed < count; options.seed++) {
        arena_reset(&arena);
        out.length = 0;
        fine = mutate_text(&arena, buffer_span(&text), &options, &out, NULL, &diagnostic);
    }
    if (fine)
        printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    else
        fprintf(stderr, "%s\n", diagnostic.message);
    return fine ? 0 : 2;
}
