#include "core/refinement/summary.h"

#include "core/base/escape.h"
#include "core/text/text.h"

static uint32_t count_of(Comparisons comparisons, CompareVerdict verdict) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < comparisons.count; i++)
        count += comparisons.items[i].verdict == verdict;
    return count;
}

CompareVerdict comparisons_verdict(Comparisons comparisons) {
    static const CompareVerdict by_precedence[] = {COMPARED_WRONG, COMPARED_AGREES, COMPARED_INCONCLUSIVE};
    for (size_t i = 0; i < COUNT_OF(by_precedence); i++)
        if (count_of(comparisons, by_precedence[i]))
            return by_precedence[i];
    return COMPARED_UNCHANGED;
}

static void write_comparison(const Comparison *comparison, Buffer *out) {
    text_write_symbol(out, comparison->source->value.name);
    if (comparison->verdict == COMPARED_WRONG) {
        buffer_puts(out, ": wrong\n");
        counterexample_write(&comparison->counterexample, out);
        return;
    }
    if (comparison->verdict == COMPARED_AGREES)
        buffer_printf(out, ": agrees on %u input%s%s", comparison->inputs, comparison->inputs == 1 ? "" : "s",
                      comparison->reason ? "; others were not judged" : "");
    else
        buffer_puts(out, ": not judged");
    if (comparison->reason) {
        buffer_puts(out, ": ");
        escape_line(out, span_of(comparison->reason));
    }
    buffer_putc(out, '\n');
}

void comparisons_write(Comparisons comparisons, Buffer *out) {
    for (uint32_t i = 0; i < comparisons.count; i++)
        if (comparisons.items[i].verdict != COMPARED_UNCHANGED)
            write_comparison(&comparisons.items[i], out);
    uint32_t wrong = count_of(comparisons, COMPARED_WRONG), agreeing = count_of(comparisons, COMPARED_AGREES);
    buffer_printf(out, "%u function%s: %u wrong, %u without a counterexample, %u not judged, %u unchanged\n",
                  comparisons.count, comparisons.count == 1 ? "" : "s", wrong, agreeing,
                  count_of(comparisons, COMPARED_INCONCLUSIVE), count_of(comparisons, COMPARED_UNCHANGED));
    if (agreeing && !wrong)
        buffer_puts(out, "This is a test, not a proof: an input that was not tried may differ.\n");
}
