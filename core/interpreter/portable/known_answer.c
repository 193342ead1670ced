#include "core/interpreter/portable/known_answer.h"
#include "core/interpreter/portable/interpreter.h"
#include "core/ir/answer.h"
#include "core/ir/verify.h"
#include "core/text/text.h"

/* A low limit, because a mutant may never end and the time is better spent in the compiler under test. */
enum { MUTANT_FUEL = 200000 };

static Module *read_program(Arena *arena, Span text) {
    Module *module = span_find(text, "@main") ? text_read(arena, text, &(Diagnostic){0}) : NULL;
    return module && verify_module(module, &(Fault){0}) ? module : NULL;
}

static bool succeeded(RunResult result) { return result.end == RUN_RETURNED && result.status == 0; }

bool answer_holds(Arena *arena, Span text) {
    Module *module = read_program(arena, text);
    return module && succeeded(run_module(arena, module, (RunOptions){0}));
}

bool answer_restate(Arena *arena, Module *module, uint64_t fuel, Span *text) {
    RunResult result = run_module(arena, module, (RunOptions){.fuel = fuel});
    Instruction *check = answer_find_check(module);
    if (result.end != RUN_RETURNED || result.status == 0 || !result.has_checksum || !check)
        return succeeded(result);
    answer_set(check, result.checksum);
    if (!succeeded(run_module(arena, module, (RunOptions){.fuel = fuel})))
        return false;
    Buffer restated = {0};
    text_write(module, &restated);
    *text = buffer_take(arena, &restated);
    return true;
}

bool answer_renew(Arena *arena, Span *text) {
    Module *module = read_program(arena, *text);
    return module && answer_restate(arena, module, MUTANT_FUEL, text);
}
