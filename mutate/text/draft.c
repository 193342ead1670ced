#include "mutate/text/draft.h"

enum { PROBES = 48, RANDOM_ATTEMPTS = 32 };

static Sheet sheet_of(Arena *arena, Span text) {
    Sheet sheet = {.text = text};
    Lexer lexer = lexer_start(text);
    const char *gap = lexer.next;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END; gap = token.text.data + token.text.length) {
        while (gap < token.text.data && *gap != '\n')
            gap++;
        VECTOR_PUSH(arena, sheet.pieces, (Piece){token, gap < token.text.data || !sheet.pieces.count});
    }
    return sheet;
}

const Sheet *draft_donor(Draft *draft) {
    if (!draft->donor.text.length)
        draft->donor = draft->donor_text.length ? sheet_of(draft->scratch, draft->donor_text) : draft->sheet;
    return &draft->donor;
}

static size_t start_offset(const Sheet *sheet, uint32_t index) {
    return index < sheet->pieces.count ? (size_t)(token_at(sheet, index).text.data - sheet->text.data)
                                       : sheet->text.length;
}

static size_t end_offset(const Sheet *sheet, uint32_t index) {
    return start_offset(sheet, index) + token_at(sheet, index).text.length;
}

Span sheet_span(const Sheet *sheet, uint32_t first, uint32_t end) {
    return first < end ? span_slice(sheet->text, start_offset(sheet, first), end_offset(sheet, end - 1)) : SPAN("");
}

/* Tries random tokens first, which is uniform. For kinds too rare to be hit that way it then scans, which favours a
 * token after a long gap. */
uint32_t sheet_pick(const Sheet *sheet, Choice *choice, TokenTest *fits) {
    uint32_t count = sheet->pieces.count, index = 0;
    for (uint32_t i = 0; count && i < PROBES + count; i++) {
        index = i < PROBES ? choice_below(choice, count) : (index + 1) % count;
        if (fits(sheet, index))
            return index;
    }
    return NOWHERE;
}

uint32_t draft_pick(Draft *draft, TokenTest *fits) {
    return draft->focus = sheet_pick(&draft->sheet, draft->choice, fits);
}

static void replace_bytes(Draft *draft, size_t start, size_t end, Span text) {
    if (start > draft->copied)
        buffer_append(draft->out, span_slice(draft->sheet.text, draft->copied, start));
    buffer_append(draft->out, text);
    if (end > draft->copied)
        draft->copied = end;
}

void draft_replace(Draft *draft, uint32_t first, uint32_t end, Span text) {
    size_t start = start_offset(&draft->sheet, first);
    replace_bytes(draft, start, first < end ? end_offset(&draft->sheet, end - 1) : start, text);
}

void draft_insert_after(Draft *draft, uint32_t index, Span text) {
    size_t end = end_offset(&draft->sheet, index);
    replace_bytes(draft, end, end, span_starts_with(text, ",") ? SPAN("") : SPAN(" "));
    buffer_append(draft->out, text);
}

/* The token that was there keeps its indentation. */
void draft_insert_line(Draft *draft, uint32_t index, Span text) {
    Span whole = draft->sheet.text;
    size_t start = start_offset(&draft->sheet, index), margin = start;
    while (margin > 0 && whole.data[margin - 1] == ' ')
        margin--;
    bool mid_line = margin > 0 && whole.data[margin - 1] != '\n';
    replace_bytes(draft, start, start, mid_line ? SPAN("\n") : SPAN(""));
    buffer_append(draft->out, text);
    buffer_putc(draft->out, '\n');
    buffer_append(draft->out, span_slice(whole, margin, start));
}

static const Mutation *step(Draft *draft, const Menu *menu) {
    for (uint32_t i = 0; i < RANDOM_ATTEMPTS + menu->count; i++) {
        const Mutation *mutation =
            i < RANDOM_ATTEMPTS ? menu_draw(menu, draft->choice) : menu->rows[i - RANDOM_ATTEMPTS];
        draft->focus = NOWHERE;
        if (mutation->retext(draft)) {
            replace_bytes(draft, draft->sheet.text.length, draft->sheet.text.length, SPAN(""));
            return mutation;
        }
    }
    return NULL;
}

bool draft_run(Arena *arena, Span text, const MutateOptions *options, Choice *choice, Buffer *out, Strings *applied) {
    Menu menu;
    Arena scratch = {0};
    Buffer versions[2] = {{0}};
    menu_fill(&menu, MODE_TEXT, options->only);
    for (uint32_t i = 0; i == 0 || i < options->steps; i++) {
        arena_reset(&scratch);
        Draft draft = {choice, &scratch, sheet_of(&scratch, text), options->donor, .out = &versions[i % 2]};
        draft.out->length = 0;
        const Mutation *mutation = step(&draft, &menu);
        if (!mutation)
            break;
        VECTOR_PUSH(arena, *applied, mutation->name);
        text = buffer_span(draft.out);
    }
    buffer_append(out, text);
    buffer_free(&versions[0]);
    buffer_free(&versions[1]);
    arena_free(&scratch);
    return applied->count;
}
