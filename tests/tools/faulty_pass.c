/* A compiler of one pass, with assertions. FAULTS is a string of the digits of the faults that are planted in it. */
#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef FAULTS
#define FAULTS ""
#endif

typedef struct {
    int uses, width;
} Value;

static Value *volatile missing;

static int is_hit(char fault, const char *line, const char *opcode) {
    return strchr(FAULTS, fault) && strstr(line, opcode);
}

static __attribute__((noinline)) void simplify(const char *line) {
    int folded = !is_hit('1', line, " = udiv ");
    assert(folded && "the quotient is folded");
    assert(!is_hit('2', line, " = urem "));
    if (is_hit('3', line, " = sdiv ")) {
        fprintf(stderr, "unknown argument type\nUNREACHABLE executed at %s:%d!\n", __FILE__, __LINE__);
        abort();
    }
    if (is_hit('4', line, " = srem "))
        missing->uses++;
    if (is_hit('5', line, " = ashr "))
        printf("%d\n", missing->width);
}

int main(int count, char **words) {
    FILE *file = count == 2 ? fopen(words[1], "r") : NULL;
    for (char line[4096]; file && fgets(line, sizeof line, file);)
        simplify(line);
    return !file || fclose(file);
}
