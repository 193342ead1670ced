#include "cli/compare/json.h"

#include "core/base/escape.h"
#include "core/text/text.h"

#include <jansson.h>
#include <stdlib.h>

static json_t *json_text(Span text) {
    Buffer clean = {0};
    escape_utf8(&clean, text);
    json_t *value = json_string(buffer_string(&clean));
    buffer_free(&clean);
    return value;
}

/* NULL, which json_pack leaves out, for no text. */
static json_t *json_optional(const char *text) { return text && *text ? json_text(span_of(text)) : NULL; }

static json_t *json_instruction(const Instruction *instruction) {
    if (!instruction || !instruction->block)
        return NULL;
    const Function *function = instruction->block->function;
    return json_pack("{s:o, s:I, s:o}", "function", json_text(function->value.name), "line",
                     (json_int_t)text_fault_line(&(Fault){.function = function, .at = instruction}), "instruction",
                     json_text(span_trim(text_spelling(instruction))));
}

static json_t *json_counterexample(const Counterexample *found) {
    json_t *input = json_array();
    for (uint32_t i = 0; i < found->input.count; i++)
        json_array_append_new(input, json_text(span_of(found->input.items[i])));
    return json_pack("{s:s, s:o*, s:o, s:o*, s:o*, s:o*, s:o*}", "mismatch", mismatch_names[found->mismatch], "cause",
                     json_optional(found->cause), "input", input, "source", json_optional(found->source), "target",
                     json_optional(found->target), "at", json_instruction(found->at), "origin",
                     json_instruction(found->origin));
}

void comparisons_write_json(Comparisons comparisons, Buffer *out) {
    for (uint32_t i = 0; i < comparisons.count; i++) {
        const Comparison *each = &comparisons.items[i];
        json_t *object = json_pack("{s:o, s:s, s:I, s:o*, s:o*}", "function", json_text(each->source->value.name),
                                   "verdict", compare_verdict_names[each->verdict], "inputs", (json_int_t)each->inputs,
                                   "reason", json_optional(each->reason), "counterexample",
                                   each->verdict == COMPARED_WRONG ? json_counterexample(&each->counterexample) : NULL);
        char *line = json_dumps(object, 0);
        buffer_printf(out, "%s\n", line);
        free(line);
        json_decref(object);
    }
}
