#include "mutate/text/draft.h"

#include "core/ir/library.h"

enum { PROBES = 48, RANDOM_ATTEMPTS = 32 };

static Sheet sheet_of(Arena *arena, Span text) {
    Sheet sheet = {.text = text};
    Lexer lexer = lexer_start(text);
    Numbers open = {0};
    const char *gap = lexer.next;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END; gap = token.text.data + token.text.length) {
        while (gap < token.text.data && *gap != '\n')
            gap++;
        if (token_nesting(token) > 0)
            VECTOR_PUSH(arena, open, sheet.pieces.count);
        else if (token_nesting(token) < 0 && open.count)
            sheet.pieces.items[VECTOR_POP(open)].closer = sheet.pieces.count;
        VECTOR_PUSH(arena, sheet.pieces, (Piece){token, .starts_line = gap < token.text.data || !sheet.pieces.count});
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

/* The first global name from `index` on. */
static Token next_global(const Sheet *sheet, uint32_t *index) {
    while (*index < sheet->pieces.count && token_at(sheet, *index).kind != TOKEN_GLOBAL)
        ++*index;
    return token_at(sheet, *index);
}

/* The definitions that library_find_routines would find, unless the text defines nothing else. */
static Spans find_routines(Arena *arena, const Sheet *sheet) {
    Map personalities = {0};
    Spans routines = {0};
    bool defines_more = false;
    for (uint32_t i = 0; i < sheet->pieces.count; i++)
        if (token_is_word(token_at(sheet, i), "personality"))
            *map_slot(arena, &personalities, next_global(sheet, &i).text) = &routines;
    for (uint32_t i = 0; i < sheet->pieces.count; i++) {
        if (!token_is_word(token_at(sheet, i), "define"))
            continue;
        uint32_t start = i;
        Token name = next_global(sheet, &i);
        if (name.kind != TOKEN_GLOBAL ||
            !(library_role(token_name(arena, name), LIBRARY_ANY_PARAMETERS) || map_get(&personalities, name.text))) {
            defines_more = true;
            continue;
        }
        i = entity_end(sheet, i) - 1;
        VECTOR_PUSH(arena, routines, sheet_span(sheet, start, i + 1));
    }
    return defines_more ? routines : (Spans){0};
}

static bool holds_in_order(Span text, Spans parts) {
    for (uint32_t i = 0; i < parts.count; i++) {
        const char *found = span_search(text, parts.items[i]);
        if (!found)
            return false;
        text = span_between(found + parts.items[i].length, span_end(text));
    }
    return true;
}

/* A step that changes one of `routines` is taken back. */
static const Mutation *step(Draft *draft, const Menu *menu, Spans routines) {
    for (uint32_t i = 0; i < RANDOM_ATTEMPTS + menu->count; i++) {
        const Mutation *mutation =
            i < RANDOM_ATTEMPTS ? menu_draw(menu, draft->choice) : menu->rows[i - RANDOM_ATTEMPTS];
        draft->focus = NOWHERE;
        draft->copied = draft->out->length = 0;
        if (!mutation->retext(draft))
            continue;
        replace_bytes(draft, draft->sheet.text.length, draft->sheet.text.length, SPAN(""));
        if (holds_in_order(buffer_span(draft->out), routines))
            return mutation;
    }
    return NULL;
}

bool draft_run(Arena *arena, Span text, const MutateOptions *options, Choice *choice, Buffer *out, Strings *applied) {
    Menu menu;
    Arena scratch = {0};
    Buffer versions[2] = {{0}};
    Spans routines = {0};
    menu_fill(&menu, MODE_TEXT, options->only);
    for (uint32_t i = 0; i == 0 || i < options->steps; i++) {
        arena_reset(&scratch);
        Draft draft = {choice, &scratch, sheet_of(&scratch, text), options->donor, .out = &versions[i % 2]};
        if (i == 0)
            routines = find_routines(arena, &draft.sheet);
        const Mutation *mutation = step(&draft, &menu, routines);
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
