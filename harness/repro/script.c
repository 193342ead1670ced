#include "harness/repro/parts.h"

#include <ctype.h>

void script_word(const char *word, Buffer *out) {
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("+,-./:=@_", *at);
    if (plain) {
        buffer_puts(out, word);
        return;
    }
    buffer_putc(out, '\'');
    for (; *word; word++)
        buffer_append(out, *word == '\'' ? SPAN("'\\''") : (Span){word, 1});
    buffer_putc(out, '\'');
}

void script_arguments(Strings words, Buffer *out) {
    for (uint32_t index = 1; index < words.count; index++) {
        buffer_putc(out, ' ');
        script_word(words.items[index], out);
    }
}

void script_redirection(const Step *step, Buffer *out) {
    if (!step_redirection(step))
        return;
    buffer_puts(out, " > ");
    script_word(step_redirection(step), out);
}

static void write_step(const Step *step, const char *file, Buffer *out) {
    Arena arena = {0};
    Strings words = step_words(&arena, step, file);
    script_word(words.items[0], out);
    script_arguments(words, out);
    script_redirection(step, out);
    arena_free(&arena);
}

void script_command(const Recipe *recipe, const char *file, Buffer *out) {
    for (uint32_t index = 0; index < recipe->steps.count; index++) {
        buffer_puts(out, index ? " && " : "");
        write_step(&recipe->steps.items[index], file, out);
    }
}

bool script_first_uses_tool(const Recipe *recipe, uint32_t step) {
    for (uint32_t earlier = 0; earlier < step; earlier++)
        if (strcmp(recipe->steps.items[earlier].words.items[0], recipe->steps.items[step].words.items[0]) == 0)
            return false;
    return !step_runs_output(&recipe->steps.items[step]);
}
