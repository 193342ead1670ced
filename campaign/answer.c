#include "campaign/answer.h"
#include "ir/answer.h"
#include "ir/run/run.h"
#include "ir/verify.h"
#include "text/text.h"

/* A mutant may never end, and a compiler's time is better spent than the interpreter's. */
enum { MUTANT_FUEL = 200000 };

static RunResult run_text(Arena *arena, Span text, uint64_t fuel, Module **module) {
    *module = span_find(text, "@main") ? text_read(arena, text, &(Diagnostic){0}) : NULL;
    if (!*module || !verify_module(*module, &(Fault){0}))
        return (RunResult){.end = RUN_UNSUPPORTED};
    return run_module(arena, *module, (RunOptions){.fuel = fuel});
}

bool answer_holds(Arena *arena, Span text) {
    Module *module;
    RunResult result = run_text(arena, text, 0, &module);
    return result.end == RUN_RETURNED && result.status == 0;
}

bool answer_renew(Arena *arena, Span *text) {
    Module *module;
    RunResult result = run_text(arena, *text, MUTANT_FUEL, &module);
    if (result.end != RUN_RETURNED || result.status == 0)
        return result.end == RUN_RETURNED;
    Instruction *check = result.has_checksum ? answer_find_check(module) : NULL;
    if (!check)
        return false;
    answer_set(check, result.checksum);
    result = run_module(arena, module, (RunOptions){.fuel = MUTANT_FUEL});
    if (result.end != RUN_RETURNED || result.status != 0)
        return false;
    Buffer renewed = {0};
    text_write(module, &renewed);
    *text = buffer_take(arena, &renewed);
    return true;
}
