/* Reduction of text as text: what lies outside functions, and whatever our reader cannot model. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/vector.h"

typedef struct {
    Spans (*find)(Arena *arena, Span text); /* the stretches that might go, in order. O(text) */
    bool all_at_once;                       /* they make no sense apart */
    bool one_by_one;                        /* they overlap */
    bool blind;                             /* it heeds no syntax, so it is only for text that edits cannot handle */
} CutRule;

extern const CutRule cut_comments, cut_blank_lines, cut_debug_info, cut_unused, cut_directives, cut_decorations,
    cut_definitions, cut_lines, cut_brackets, cut_tokens, cut_phrases;

/* Appends `text` without the stretches. */
void cuts_apply(Span text, const Span *cuts, uint32_t count, Buffer *out);
