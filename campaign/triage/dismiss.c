#include "campaign/triage/dismiss.h"

#include "harness/repro/script.h"

#include <stdio.h>

static void keep_sample(Worker *worker, FailedRun run, const char *reason) {
    Arena *arena = &worker->arena;
    const char *file = arena_printf(arena, "case%s", recipe_extension(run.recipe));
    Buffer command = {0}, translation = {0};
    Diagnostic diagnostic;
    script_command(run.recipe, file, &command);
    buffer_putc(&command, '\n');
    bool translated =
        !language_is_llvm(run.recipe->language) && recipe_translate(run.recipe, run.text, &translation, &diagnostic);
    FindingFile files[] = {{"case.ll", run.text},
                           {"log", run.log},
                           {"command", buffer_take(arena, &command)},
                           {file, buffer_take(arena, &translation)}};
    if (!store_add_dismissed(arena, &worker->campaign->store, reason, files, COUNT_OF(files) - !translated,
                             &diagnostic))
        shared_fail(worker->shared, &diagnostic);
}

void dismiss_case(Worker *worker, FailedRun run, const char *format, ...) {
    char reason[PROGRESS_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    shared_dismiss(worker->shared, "%s", reason);
    keep_sample(worker, run, reason);
}
