#include "harness/oracle/signature.h"

#include "core/base/hash.h"
#include "harness/catalog/passes.h"
#include "harness/oracle/log.h"

#include <ctype.h>
#include <stdio.h>

#define OPERATIONS_MARK ": with "

enum { NUMBER_ROOM = sizeof " (9999)" };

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
    outcome->pass[0] = outcome->bucket[0] = '\0';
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
    memcpy(outcome->bucket, outcome->signature, sizeof outcome->bucket);
    outcome->site = hash_bytes(span_of(outcome->signature));
}

void outcome_locate(Outcome *outcome, const char *detail, const char *finer, uint64_t identity) {
    size_t length = strlen(outcome->bucket), tail = *detail ? strlen(": ") + strlen(detail) : 0;
    if (!*finer || tail >= length)
        tail = 0;
    if (*finer)
        snprintf(outcome->signature, sizeof outcome->signature - NUMBER_ROOM, "%.*s: %s", (int)(length - tail),
                 outcome->bucket, finer);
    make_printable(outcome->signature);
    outcome->site = hash_pair(hash_bytes((Span){outcome->bucket, length - tail}), identity);
}

static Span without_final_digits(Span text) {
    while (text.length && isdigit((unsigned char)text.data[text.length - 1]))
        text.length--;
    return text;
}

Span signature_stem(const char *stored) {
    Span text = span_of(stored);
    Span stem = span_ends_with(text, ")") ? without_final_digits(span_slice(text, 0, text.length - 1)) : text;
    text = stem.length + 1 < text.length && span_ends_with(stem, " (") ? span_slice(stem, 0, stem.length - 2) : text;
    return span_starts_with(text, finding_kind_names[FINDING_WRONG_RESULT]) ? span_before(text, OPERATIONS_MARK) : text;
}

/* A source line comes last: "... at File.cpp:100". */
static Span without_source_line(Span text) {
    Span stem = without_final_digits(text);
    return stem.length < text.length && span_ends_with(stem, ":") ? stem : text;
}

bool signature_names(const char *stored, const Outcome *outcome) {
    return strcmp(stored, outcome->bucket) == 0 ||
           span_equal(without_source_line(signature_stem(stored)), without_source_line(span_of(outcome->signature)));
}

const char *signature_numbered(Arena *arena, const char *signature, unsigned number) {
    return number > 1 ? arena_printf(arena, "%s (%u)", signature, number) : arena_string(arena, span_of(signature));
}

const char *signature_with_operations(Arena *arena, const char *signature, const char *operations) {
    const char *text = arena_printf(arena, "%.*s%s%s", SPAN_ARGS(signature_stem(signature)),
                                    *operations ? OPERATIONS_MARK : "", operations);
    return arena_printf(arena, "%.*s", SIGNATURE_SIZE - NUMBER_ROOM, text);
}

bool signature_has_source_line(const char *signature) {
    return without_source_line(signature_stem(signature)).length < signature_stem(signature).length;
}

static Span place_of(const char *signature) {
    Span stem = without_source_line(signature_stem(signature));
    const char *marker = signature_has_source_line(signature) ? " at " : span_find(stem, "SIGABRT: ") ? " " : NULL;
    return marker ? log_after_last(stem, marker) : SPAN("");
}

bool signatures_share_place(const char *stored, const char *signature) {
    return place_of(stored).length && span_equal(place_of(stored), place_of(signature));
}
