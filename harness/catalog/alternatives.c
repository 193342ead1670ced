#include "harness/catalog/alternatives.h"

#include "core/base/pattern.h"
#include "core/base/vector.h"

#include <stdlib.h>

const char *alternatives_pick(Arena *arena, Choice *choice, const char *alternatives, uint32_t llvm_version) {
    Spans usable = {0};
    for (Span rest = span_or_empty(alternatives), each; pattern_next(&rest, '|', &each);) {
        const char *version = span_find(each, " @");
        if (!version || strtoul(version + 2, NULL, 10) <= llvm_version)
            VECTOR_PUSH(arena, usable, span_before(each, " @"));
    }
    if (!usable.count)
        return NULL;
    return pattern_resolve(arena, choice, choice ? CHOICE_IN(choice, usable) : usable.items[0]);
}
