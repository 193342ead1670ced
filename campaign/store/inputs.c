#include "campaign/store/inputs.h"
#include "campaign/store/store.h"
#include "core/base/file.h"
#include "core/text/lexer.h"

#include <errno.h>
#include <sys/stat.h>

static bool list_directory(Arena *arena, const char *directory, const char *except, uint32_t depth, Strings *files,
                           Diagnostic *diagnostic) {
    if (depth > INPUT_DEEPEST_DIRECTORY || (depth && file_is_same(directory, except)))
        return true;
    if (finding_is_at(arena, directory)) {
        const char *input = finding_input(arena, &(Finding){.directory = directory});
        if (input)
            VECTOR_PUSH(arena, *files, input);
        return true;
    }
    const char *corpus = arena_printf(arena, "%s/corpus", directory);
    if (store_is_at(directory) && entry_type(corpus) != ENTRY_MISSING) {
        Strings inputs = entry_list(arena, corpus, ENTRY_FILE, NULL);
        for (uint32_t i = 0; i < inputs.count; i++)
            VECTOR_PUSH(arena, *files, inputs.items[i]);
        return true;
    }
    Strings entries = {0};
    if (!file_list(arena, directory, &entries, diagnostic))
        return depth > 0;
    for (uint32_t i = 0; i < entries.count; i++) {
        struct stat status;
        if (entry_type(entries.items[i]) == ENTRY_DIRECTORY)
            list_directory(arena, entries.items[i], except, depth + 1, files, diagnostic);
        else if ((store_is_at(directory) ? lstat : stat)(entries.items[i], &status) == 0 && S_ISREG(status.st_mode))
            VECTOR_PUSH(arena, *files, entries.items[i]);
    }
    return true;
}

bool inputs_list(Arena *arena, const char *path, const char *except, Strings *files, Diagnostic *diagnostic) {
    struct stat status;
    if (stat(path, &status) != 0)
        return diagnostic_fail(diagnostic, "cannot read %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return (!store_is_at(path) || store_check_format(path, diagnostic)) &&
               list_directory(arena, path, except, 0, files, diagnostic);
    if (!S_ISREG(status.st_mode))
        return diagnostic_fail(diagnostic, "%s is neither a file nor a directory", path);
    VECTOR_PUSH(arena, *files, path);
    return true;
}

/* Whether the text starts as a module does, which prose, scripts and source code do not. */
static bool opens_like_ir(Span text) {
    static const char *const openers[] = {"define",     "declare", "target",         "source_filename",
                                          "attributes", "module",  "implementation", "deplibs"};
    Lexer lexer = lexer_start(text);
    Token first = lexer_next(&lexer), second = lexer_next(&lexer);
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        if (token_is_word(first, openers[i]))
            return true;
    return token_is(second, '=') && (first.kind == TOKEN_LOCAL || first.kind == TOKEN_GLOBAL ||
                                     first.kind == TOKEN_METADATA || first.kind == TOKEN_COMDAT);
}

bool inputs_load(Arena *arena, const char *path, Source *source, Diagnostic *diagnostic) {
    Span bytes;
    if (!file_read_into(arena, path, INPUT_SIZE_LIMIT, &bytes, diagnostic))
        return diagnostic_fail(diagnostic, "it is unreadable, or larger than %d MB", INPUT_SIZE_LIMIT >> 20);
    if (!source_from_bytes(arena, bytes, source, diagnostic))
        return diagnostic->line && diagnostic_fail(diagnostic, "line %u: %s", diagnostic->line, diagnostic->message);
    if (source->is_excerpt || span_ends_with(span_of(path), ".ll") || opens_like_ir(source->text))
        return true;
    return diagnostic_fail(diagnostic, "it is not LLVM IR");
}
