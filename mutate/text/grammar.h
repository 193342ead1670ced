/* Making up pieces of LLVM assembly from a grammar. They are meant to parse; whether they verify is left to chance.
 *
 * A rule's alternatives are separated by `|` (core/base/pattern.h), and the first is the one taken when nesting gets
 * deep. Brackets stand for themselves, and must be closed in the alternative that opens them. In an alternative:
 *   $name    is that rule, or a name drawn from the text:
 *            $local, $label, $global, $function, $node, $operand, $known_type
 *   $T $U    are types, and $V a vector type, drawn once for the whole piece
 *   $N       is a number that the text is unlikely to use, the same for the whole piece; $N1 and the like add a digit
 *   ~text~   is there one time in three
 *   $| $~ $$ are a bar, a tilde and a dollar sign */
#pragma once

#include "mutate/text/draft.h"

typedef struct {
    Span name, alternatives;
    bool is_class; /* any of its words may stand where another does */
} Rule;

#define RULE(name, alternatives)                                                                                       \
    { SPAN_INIT(#name), SPAN_INIT(alternatives), false }
#define CLASS(name, alternatives)                                                                                      \
    { SPAN_INIT(#name), SPAN_INIT(alternatives), true }

/* Each ends with a rule that has no name. */
extern const Rule rules_of_code[], rules_of_words[], rules_of_metadata[], rules_of_intrinsics[];

/* Expands `pattern`, which is written like an alternative. The result is in the draft's scratch arena. */
Span grammar_expand(Draft *draft, const char *pattern);

/* The same with $T bound to `type`. */
Span grammar_expand_typed(Draft *draft, const char *pattern, Span type);

/* Expands the alternative of a rule that starts with `prefix`; empty if none does. */
Span grammar_expand_starting(Draft *draft, const char *rule, Span prefix);

/* Whether one of the rule's alternatives is the word, or starts with it and then a space or a parenthesis. */
bool grammar_lists(const char *rule, Span word);

/* Another member of a class that lists the word; empty if there is none. */
Span grammar_relative(Draft *draft, Span word);
