/* Cuts by lines and tokens. */
#include "campaign/reduce/cuts.h"

#include "core/text/lexer.h"

typedef VECTOR(Token) Tokens;

void cuts_apply(Span text, const Span *cuts, uint32_t count, Buffer *out) {
    const char *kept = text.data;
    for (uint32_t i = 0; i < count; i++) {
        if (cuts[i].data > kept)
            buffer_append(out, span_between(kept, cuts[i].data));
        kept = span_end(cuts[i]) > kept ? span_end(cuts[i]) : kept;
    }
    buffer_append(out, span_between(kept, span_end(text)));
}

/* All the tokens. A TOKEN_END follows them in the array but is not counted, so looking one ahead is safe. */
static Tokens read_tokens(Arena *arena, Span text) {
    Tokens tokens = {0};
    Lexer lexer = lexer_start(text);
    do
        VECTOR_PUSH(arena, tokens, lexer_next(&lexer));
    while (VECTOR_LAST(tokens).kind != TOKEN_END);
    tokens.count--;
    return tokens;
}

static const char *before_spaces(Span text, const char *at) {
    while (at > text.data && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return at;
}

/* From `start` to the end of its line, and the line itself if that leaves it empty. */
static Span rest_of_line(Span text, const char *start) {
    const char *newline = memchr(start, '\n', (size_t)(span_end(text) - start));
    start = before_spaces(text, start);
    bool whole = start == text.data || start[-1] == '\n';
    return span_between(start, newline ? newline + whole : span_end(text));
}

static Spans find_comments(Arena *arena, Span text) {
    Spans comments = {0};
    Tokens tokens = read_tokens(arena, text);
    const char *gap = text.data;
    for (uint32_t i = 0; text.length && i <= tokens.count; i++) {
        const char *start, *end = tokens.items[i].text.data;
        while (gap < end && (start = memchr(gap, ';', (size_t)(end - gap)))) {
            VECTOR_PUSH(arena, comments, rest_of_line(text, start));
            gap = span_end(VECTOR_LAST(comments));
        }
        gap = span_end(tokens.items[i].text);
    }
    return comments;
}

const CutRule cut_comments = {.find = find_comments};

static Spans find_lines(Arena *arena, Span text) {
    Spans lines = {0};
    for (const char *start = text.data; start < span_end(text); start = span_end(VECTOR_LAST(lines)))
        VECTOR_PUSH(arena, lines, rest_of_line(text, start));
    return lines;
}

const CutRule cut_lines = {.find = find_lines, .blind = true};

/* The blank lines that can go: those at either end of the text or after an opening brace, and all but one of a run. */
static Spans find_blank_lines(Arena *arena, Span text) {
    Spans lines = find_lines(arena, text), blanks = {0};
    bool at_start = true;
    for (uint32_t i = 0; i < lines.count; i++) {
        bool blank = !span_trim(lines.items[i]).length;
        if (blank && (at_start || i + 1 == lines.count || !span_trim(lines.items[i + 1]).length))
            VECTOR_PUSH(arena, blanks, lines.items[i]);
        at_start = blank ? at_start : span_ends_with(span_trim(lines.items[i]), "{");
    }
    return blanks;
}

const CutRule cut_blank_lines = {.find = find_blank_lines, .all_at_once = true};

/* The number in the name of a function of a batch, @fSEED, and in those of its helpers. */
static Spans find_seeds(Arena *arena, Span text) {
    enum { LEAST_DIGITS = 6 };
    Spans seeds = {0};
    Tokens tokens = read_tokens(arena, text);
    for (const Token *token = tokens.items; token < tokens.items + tokens.count; token++) {
        Span seed = span_starts_with(token->text, "@f")
                        ? span_before(span_slice(token->text, 2, token->text.length), ".")
                        : SPAN("");
        if (seed.length >= LEAST_DIGITS && span_to_number(seed, &(uint64_t){0}))
            VECTOR_PUSH(arena, seeds, seed);
    }
    return seeds;
}

const CutRule cut_seeds = {.find = find_seeds, .all_at_once = true};

/* Tokens first to last, with the spaces before them. */
static Span token_range(Span text, Tokens tokens, uint32_t first, uint32_t last) {
    return span_between(before_spaces(text, tokens.items[first].text.data), span_end(tokens.items[last].text));
}

/* The token that closes the bracket at `open`, or failing that the last one. */
static uint32_t closing(Tokens tokens, uint32_t open) {
    int depth = 0;
    for (uint32_t i = open; i < tokens.count; i++)
        if ((depth += token_nesting(tokens.items[i])) <= 0)
            return i;
    return tokens.count - 1;
}

static bool is_debug_line(Token token) {
    return span_starts_with(token.text, "#dbg_") || span_starts_with(token.text, "@llvm.dbg.") ||
           span_is(token.text, "!llvm.dbg.cu");
}

static Spans find_debug_info(Arena *arena, Span text) {
    Spans cuts = {0};
    Tokens tokens = read_tokens(arena, text);
    for (uint32_t i = 0; i < tokens.count; i++) {
        const char *start = tokens.items[i].text.data;
        if (is_debug_line(tokens.items[i])) {
            const char *newline = memrchr(text.data, '\n', (size_t)(start - text.data));
            VECTOR_PUSH(arena, cuts, rest_of_line(text, newline ? newline + 1 : text.data));
        } else if (i && span_is(tokens.items[i].text, "!dbg") && tokens.items[i + 1].kind == TOKEN_METADATA) {
            VECTOR_PUSH(arena, cuts, token_range(text, tokens, i - token_is(tokens.items[i - 1], ','), i + 1));
        }
    }
    return cuts;
}

const CutRule cut_debug_info = {.find = find_debug_info, .all_at_once = true};

/* The optional fields of debug information that lead to other nodes, for a failure that needs some of it. */
static Spans find_debug_fields(Arena *arena, Span text) {
    static const char fields[] = " enums: retainedTypes: imports: globals: macros: retainedNodes: templateParams: "
                                 "elements: declaration: vtableHolder: containingType: thrownTypes: ";
    Spans cuts = {0};
    Tokens tokens = read_tokens(arena, text);
    for (uint32_t i = 1; i < tokens.count; i++)
        if (token_is(tokens.items[i - 1], ',') && span_is_listed(tokens.items[i].text, fields) &&
            tokens.items[i + 1].kind == TOKEN_METADATA)
            VECTOR_PUSH(arena, cuts, token_range(text, tokens, i - 1, i + 1));
    return cuts;
}

const CutRule cut_debug_fields = {.find = find_debug_fields};

/* Words whose loss leaves a module valid and adds no undefined behaviour. */
static bool is_decoration(Token token) {
    static const char *const words[] = {
        "alwaysinline",
        "captures",
        "cold",
        "dereferenceable",
        "dereferenceable_or_null",
        "dso_local",
        "hidden",
        "hot",
        "inlinehint",
        "internal",
        "memory",
        "minsize",
        "mustprogress",
        "noalias",
        "nocallback",
        "nocapture",
        "nofree",
        "noinline",
        "nonnull",
        "norecurse",
        "nosync",
        "noundef",
        "nounwind",
        "optnone",
        "optsize",
        "private",
        "range",
        "readnone",
        "readonly",
        "speculatable",
        "tail",
        "uwtable",
        "willreturn",
        "writeonly",
        "local_unnamed_addr",
        "unnamed_addr",
        "noimplicitfloat",
        "safestack",
        "shadowcallstack",
        "sspreq",
        "sspstrong",
        "signext",
        "zeroext",
        "speculative_load_hardening",
        "vscale_range",
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (token_is_word(token, words[i]))
            return true;
    return false;
}

/* The last token of the attribute that starts at `first`: word, word(...), word=value or "key"="value". */
static uint32_t attribute_end(Tokens tokens, uint32_t first) {
    if (token_is(tokens.items[first + 1], '('))
        return closing(tokens, first + 1);
    return token_is(tokens.items[first + 1], '=') && first + 2 < tokens.count ? first + 2 : first;
}

static Spans find_decorations(Arena *arena, Span text) {
    Spans cuts = {0};
    Tokens tokens = read_tokens(arena, text);
    bool in_group = false;
    const char *header_end = text.data;
    for (uint32_t i = 1; i < tokens.count; i++) {
        Token token = tokens.items[i], before = tokens.items[i - 1];
        uint32_t first = i;
        in_group = in_group ? !token_is(token, '}') : token_is_word(before, "attributes");
        if (token_is_word(before, "define"))
            header_end = span_end(rest_of_line(text, before.text.data));
        bool is_key = token.kind == TOKEN_STRING && (in_group || token.text.data < header_end);
        if (is_decoration(token) || is_key || (in_group && token.kind == TOKEN_WORD))
            i = attribute_end(tokens, i);
        else if (token_is_word(token, "personality") && i + 2 < tokens.count &&
                 token_is_word(tokens.items[i + 1], "ptr"))
            i += 2;
        else if (token.text.data < header_end && span_is(token.text, "!prof") &&
                 tokens.items[i + 1].kind == TOKEN_METADATA)
            i++;
        else if (token.kind != TOKEN_HASH || in_group || span_starts_with(token.text, "#dbg_"))
            continue;
        VECTOR_PUSH(arena, cuts, token_range(text, tokens, first, i));
    }
    return cuts;
}

const CutRule cut_decorations = {.find = find_decorations};

static Spans find_tokens(Arena *arena, Span text) {
    Spans cuts = {0};
    Tokens tokens = read_tokens(arena, text);
    for (uint32_t i = 0; i < tokens.count; i++)
        VECTOR_PUSH(arena, cuts, token_range(text, tokens, i, i));
    return cuts;
}

const CutRule cut_tokens = {.find = find_tokens, .blind = true};

/* What is inside each pair of brackets, the outer ones last so that they are tried first. */
static Spans find_brackets(Arena *arena, Span text) {
    Spans cuts = {0};
    Numbers open = {0};
    Tokens tokens = read_tokens(arena, text);
    for (uint32_t i = 0; i < tokens.count; i++) {
        int nesting = token_nesting(tokens.items[i]);
        if (nesting > 0)
            VECTOR_PUSH(arena, open, i);
        uint32_t start = nesting < 0 && open.count ? VECTOR_POP(open) : i;
        if (start + 1 < i)
            VECTOR_PUSH(arena, cuts, token_range(text, tokens, start + 1, i - 1));
    }
    return cuts;
}

const CutRule cut_brackets = {.find = find_brackets, .one_by_one = true, .blind = true};

/* Runs of two and three tokens, such as ", align 4", that can only be deleted together. Only in a text that is short
 * already, since each costs a run of the compiler. */
static Spans find_phrases(Arena *arena, Span text) {
    enum { MOST_TOKENS = 300 };
    Spans cuts = {0};
    Tokens tokens = read_tokens(arena, text);
    for (uint32_t i = 0; tokens.count <= MOST_TOKENS && i < tokens.count; i++)
        for (uint32_t last = i + 1; last < tokens.count && last <= i + 2; last++)
            VECTOR_PUSH(arena, cuts, token_range(text, tokens, i, last));
    return cuts;
}

const CutRule cut_phrases = {.find = find_phrases, .one_by_one = true, .blind = true};
