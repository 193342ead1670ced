/* Taking a module from the ptr dialect to an older one. Private to core/text/downgrade/.
 *
 * Pointers in memory, in aggregates and in results point to i8. Those in registers point to what they are made from or
 * used for, and a bitcast is put wherever the two ends of a use disagree. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/ir.h"

typedef struct {
    Module *module;
    Dialect dialect;
    Arena scratch;
    Map lowered; /* types, by their address */
    Diagnostic *diagnostic;
    bool failed;
} Downgrader;

/* Records the first thing that the dialect cannot express. */
void downgrade_refuse(Downgrader *downgrader, const Function *function, const char *format, ...) PRINTF_LIKE(3);

/* Removes or respells what the dialect lacks, where that keeps the meaning, and refuses the rest. */
void downgrade_features(Downgrader *downgrader);

void downgrade_pointers(Downgrader *downgrader);

/* The same for what has no model, on the written text: attributes, type definitions and debug information. */
void downgrade_text(Downgrader *downgrader, Span text, Buffer *out);
