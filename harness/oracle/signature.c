#include "harness/oracle/signature.h"

#include "harness/catalog/passes.h"
#include "harness/oracle/log.h"

#include <ctype.h>
#include <stdio.h>

/* Details that point at the code which all back ends share: it builds the DAG, splits types, and lays out blocks and
 * phis. One fault there shows on every triple. */
static const char *const shared_details[] = {"building the DAG", "Do not know how to",     "PHI", "MBB",
                                             "dominate",         "cannot select Constant", NULL};

/* A word is kept if it is plain English or an identifier of the compiler's own. */
static bool varies(Span word) {
    for (size_t index = 0; index < word.length; index++)
        if (isdigit((unsigned char)word.data[index]) || strchr("%@$/\"`", word.data[index]))
            return true;
    return word.data[0] == '\'' || word.data[0] == '#';
}

void message_generalise(Span message, char *out, size_t size) {
    size_t length = 0;
    bool elided = true;
    for (Span word; span_next_field(&message, ' ', &word);) {
        word = span_trim(word);
        bool variable = word.length && varies(word);
        if (!word.length || (variable && elided))
            continue;
        elided = variable;
        word = variable ? SPAN("_") : word;
        if (length + word.length + 2 > size)
            break;
        length += (size_t)snprintf(out + length, size - length, "%s%.*s", length ? " " : "", SPAN_ARGS(word));
    }
    while (length && strchr(" _.!:*", out[length - 1]))
        length--;
    out[length] = '\0';
}

static void make_printable(char *text) {
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

void outcome_dismiss(Outcome *outcome, Verdict verdict, const char *tool, Span message) {
    char reason[120];
    message_generalise(message, reason, sizeof reason);
    outcome->verdict = verdict;
    outcome->provisional = false;
    outcome->pass[0] = '\0';
    snprintf(outcome->signature, sizeof outcome->signature, "%s: %s", tool, reason);
    make_printable(outcome->signature);
}

void outcome_sign(Outcome *outcome, FindingKind kind, Span pass, const char *family, const char *detail) {
    outcome->verdict = VERDICT_FINDING;
    outcome->kind = kind;
    outcome->provisional = false;
    Span name = span_trim(span_before(pass, "<"));
    const Pass *row = pass_find(name);
    if (row)
        name = span_of(row->name);
    snprintf(outcome->pass, sizeof outcome->pass, "%.*s", SPAN_ARGS(name));
    bool own = family && row && row->differs_by_back_end && !log_holds_any(span_of(detail), shared_details);
    snprintf(outcome->signature, sizeof outcome->signature, "%s: %s%s%s%s%s%s", finding_kind_names[kind], outcome->pass,
             own ? " (" : "", own ? family : "", own ? ")" : "", *detail ? ": " : "", detail);
    make_printable(outcome->pass);
    make_printable(outcome->signature);
}
