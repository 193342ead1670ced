/* call-drivers FILE INPUTS: interprets each `i64 @drive.*(i64)` of the file on the numbers below INPUTS, and prints a
 * line for each call: the function, the number, and the result or else why there is none. See native.py. */
#include "core/base/file.h"
#include "core/interpreter/exact/program.h"
#include "core/text/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FUEL = 20000, MOST_BYTES = 1 << 30 };

static const char *why_no_result(CallResult call) {
    switch (call.ending) {
    case END_RETURNED: return call.is_poison ? "poison" : "unknown";
    case END_UNDEFINED: return "undefined";
    case END_ENDLESS:
    case END_OUT_OF_FUEL: return "long";
    default: return "unknown";
    }
}

static void call_driver(Program *program, const Function *driver, uint64_t inputs) {
    for (uint64_t input = 0; input < inputs; input++) {
        CallResult call = program_call(program, driver, &(Wide){input}, FUEL);
        printf("%.*s %" PRIu64 " ", SPAN_ARGS(driver->value.name), input);
        if (call.ending == END_RETURNED && call.is_known)
            printf("%" PRIu64 "\n", (uint64_t)call.result[0]);
        else
            printf("%s %s\n", why_no_result(call), call.reason ? call.reason : "");
    }
}

int main(int count, char **arguments) {
    Arena arena = {0};
    Diagnostic diagnostic = {.message = "usage: call-drivers FILE INPUTS"};
    Span text;
    uint64_t inputs;
    bool has_text = count == 3 && span_to_number(span_of(arguments[2]), &inputs) &&
                    file_read_into(&arena, arguments[1], MOST_BYTES, &text, &diagnostic);
    Module *module = has_text ? text_read(&arena, text, &diagnostic) : NULL;
    if (module) {
        Program *program = program_new(&arena, module);
        for (uint32_t i = 0; i < module->functions.count; i++)
            if (span_starts_with(module->functions.items[i]->value.name, "drive."))
                call_driver(program, module->functions.items[i], inputs);
    } else {
        fprintf(stderr, "%s\n", diagnostic.message);
    }
    arena_free(&arena);
    return module ? EXIT_SUCCESS : EXIT_FAILURE;
}
