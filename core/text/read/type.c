/* Reading types and their definitions. */
#include "core/text/read/reader.h"

enum { WIDEST_INT = 1 << 24, HEAVIEST_ALIAS = 256 };

typedef VECTOR(Type *) Types;

struct TypeName {
    Type *type;
    uint64_t weight;
    Span mention;           /* the first */
    bool declared, defined; /* the first is also true of an opaque type, and of one whose body cannot be read */
};

static inline bool has_width(Span word, char letter, uint64_t *bits) {
    if (word.length < 2 || word.length > 9 || word.data[0] != letter)
        return false;
    *bits = 0;
    for (size_t i = 1; i < word.length; i++) {
        if (word.data[i] < '0' || word.data[i] > '9')
            return false;
        *bits = *bits * 10 + (uint64_t)(word.data[i] - '0');
    }
    return true;
}

static bool keyword_kind(Span word, TypeKind *kind) {
    static const struct {
        Span word;
        TypeKind kind;
    } table[] = {
        {SPAN_INIT("ptr"), TYPE_POINTER},   {SPAN_INIT("void"), TYPE_VOID},
        {SPAN_INIT("float"), TYPE_FLOAT},   {SPAN_INIT("double"), TYPE_DOUBLE},
        {SPAN_INIT("half"), TYPE_HALF},     {SPAN_INIT("bfloat"), TYPE_BFLOAT},
        {SPAN_INIT("label"), TYPE_LABEL},   {SPAN_INIT("metadata"), TYPE_METADATA},
        {SPAN_INIT("token"), TYPE_TOKEN},   {SPAN_INIT("x86_fp80"), TYPE_OTHER},
        {SPAN_INIT("fp128"), TYPE_OTHER},   {SPAN_INIT("ppc_fp128"), TYPE_OTHER},
        {SPAN_INIT("x86_mmx"), TYPE_OTHER}, {SPAN_INIT("x86_amx"), TYPE_OTHER},
        {SPAN_INIT("opaque"), TYPE_OTHER},  {SPAN_INIT("target"), TYPE_OTHER},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (is_keyword(word, table[i].word)) {
            *kind = table[i].kind;
            return true;
        }
    uint64_t bits;
    *kind = TYPE_OTHER;
    return has_width(word, 'b', &bits);
}

bool at_type(const Reader *reader) {
    Token token = reader->token;
    uint64_t bits;
    TypeKind kind;
    if (token.kind == TOKEN_WORD)
        return has_width(token.text, 'i', &bits) || keyword_kind(token.text, &kind);
    return token.kind == TOKEN_LOCAL || (token_nesting(token) > 0 && !token_is(token, '('));
}

Type *pointer_to(Reader *reader, Type *pointee, uint32_t address_space) {
    if (reader->opaque_pointers || !reader->saw_star)
        pointee = NULL;
    if (!pointee && !address_space)
        return type_plain(&reader->module->types, TYPE_POINTER);
    Type **recent = &reader->recent_pointers[(uintptr_t)pointee / sizeof(Type) % COUNT_OF(reader->recent_pointers)];
    if (!*recent || (*recent)->element != pointee || (*recent)->address_space != address_space)
        *recent = type_intern(&reader->module->types,
                              (Type){.kind = TYPE_POINTER, .element = pointee, .address_space = address_space});
    return *recent;
}

/* Normalises the spacing, so that two spellings of one target type get one name. */
static Type *read_target_type(Reader *reader, const char *start) {
    if (!token_is(reader->token, '('))
        expect(reader, '(');
    skip_group(reader);
    Buffer name = {0};
    Lexer lexer = lexer_start(read_since(reader, start));
    for (Token token, last = {0}; (token = lexer_next(&lexer)).kind != TOKEN_END; last = token) {
        if (token_is(last, ',') || (name.length && last.kind != TOKEN_PUNCTUATION && token.kind != TOKEN_PUNCTUATION))
            buffer_putc(&name, ' ');
        buffer_append(&name, token.text);
    }
    Type *type = type_named(&reader->module->types, buffer_span(&name));
    buffer_free(&name);
    return type;
}

static Type *read_keyword_type(Reader *reader) {
    TypeTable *types = &reader->module->types;
    Span word = reader->token.text;
    uint64_t bits;
    TypeKind kind;
    if (has_width(word, 'i', &bits) && bits && bits <= WIDEST_INT) {
        advance(reader);
        bool made = bits < COUNT_OF(types->narrow_ints) && types->narrow_ints[bits];
        return made ? types->narrow_ints[bits] : type_int(types, (uint32_t)bits);
    }
    const char *minus = word.data[0] == 'i' ? memchr(word.data, '-', word.length) : NULL;
    if (minus && has_width(span_slice(word, 0, (size_t)(minus - word.data)), 'i', &bits)) {
        reader->lexer.next = minus; /* LLVM reads i32-1 as two tokens */
        reader->token.text.length = (size_t)(minus - word.data);
        return read_keyword_type(reader);
    }
    if (!keyword_kind(word, &kind)) {
        reader_expected(reader, "a type");
        return reader->unknown;
    }
    advance(reader);
    if (kind == TYPE_POINTER) {
        reader->saw_ptr = true;
        if (types->plain[TYPE_POINTER] && !token_is_word(reader->token, "addrspace"))
            return types->plain[TYPE_POINTER];
        return pointer_to(reader, NULL, accept_word(reader, "addrspace") ? read_address_space(reader) : 0);
    }
    if (kind != TYPE_OTHER)
        return type_plain(types, kind);
    return span_is(word, "target") ? read_target_type(reader, word.data) : type_named(types, word);
}

static TypeName *find_type_name(Reader *reader, Token name) {
    Span key = token_is_numbered(name) ? name.text : token_name(&reader->lasting, name);
    void **slot = map_slot(&reader->lasting, &reader->types, key);
    if (!*slot) {
        *slot = arena_grow(&reader->lasting, &(TypeName){.mention = name.text}, sizeof(TypeName), sizeof(TypeName));
        VECTOR_PUSH(&reader->lasting, reader->type_names, *slot);
    }
    return *slot;
}

void mention_type(Reader *reader, Token name) { find_type_name(reader, name); }

void list_undeclared_types(Reader *reader) {
    for (uint32_t i = 0; i < reader->type_names.count; i++)
        if (!reader->type_names.items[i]->declared)
            VECTOR_PUSH(reader->arena, reader->module->layout->undeclared_types, reader->type_names.items[i]->mention);
}

static Type *read_named_type(Reader *reader) {
    TypeName *name = find_type_name(reader, reader->token);
    if (!name->type)
        name->type = type_named(&reader->module->types, reader->token.text);
    reader->type_weight += name->weight;
    advance(reader);
    return name->type;
}

static Type *read_struct_type(Reader *reader, bool packed) {
    Types fields = {0};
    while (list_continues(reader, '}', !fields.count))
        VECTOR_PUSH(&reader->scratch, fields, read_type(reader));
    if (packed)
        expect(reader, '>');
    return type_intern(&reader->module->types,
                       (Type){.kind = TYPE_STRUCT, .packed = packed, .fields = fields.items, .count = fields.count});
}

/* Whether the type may be a vector's element. TYPE_OTHER covers the floats that we do not model, and an alias that is
 * defined later. */
static bool may_be_lane(const Type *type) {
    return type_is_int(type) || type_is_float(type) || type->kind == TYPE_POINTER || type->kind == TYPE_OTHER;
}

static Type *read_sequence_type(Reader *reader, TypeKind kind) {
    Type shape = {.kind = kind, .scalable = accept_word(reader, "vscale")};
    if (shape.scalable)
        expect_word(reader, "x");
    shape.count = expect_number(reader, kind == TYPE_ARRAY ? UINT64_MAX : UINT32_MAX);
    expect_word(reader, "x");
    const char *element_start = reader->token.text.data;
    shape.element = read_type(reader);
    if (kind == TYPE_VECTOR && !may_be_lane(shape.element)) {
        reader_reject(reader, element_start, "a vector's elements must be integers, floats or pointers");
        return reader->unknown;
    }
    expect(reader, kind == TYPE_ARRAY ? ']' : '>');
    return type_intern(&reader->module->types, shape);
}

static bool never(const Reader *reader) {
    (void)reader;
    return false;
}

/* LLVM 2 let attributes and names into a function type. */
static Type *read_function_type(Reader *reader, Type *result) {
    Types parameters = {0};
    bool variadic = false;
    while (list_continues(reader, ')', !parameters.count && !variadic)) {
        if ((variadic = accept(reader, '.')))
            continue;
        VECTOR_PUSH(&reader->scratch, parameters, read_type(reader));
        read_attributes(reader, never);
        if (reader->token.kind == TOKEN_LOCAL)
            advance(reader);
    }
    if (reader->token.kind == TOKEN_WORD && !at_type(reader) && token_is(peek(reader), '*'))
        advance(reader);
    return type_intern(&reader->module->types, (Type){.kind = TYPE_FUNCTION,
                                                      .element = result,
                                                      .fields = parameters.items,
                                                      .count = parameters.count,
                                                      .variadic = variadic});
}

static Type *read_base_type(Reader *reader) {
    if (reader->token.kind == TOKEN_LOCAL)
        return read_named_type(reader);
    if (accept(reader, '{'))
        return read_struct_type(reader, false);
    if (accept(reader, '['))
        return read_sequence_type(reader, TYPE_ARRAY);
    if (accept(reader, '<'))
        return accept(reader, '{') ? read_struct_type(reader, true) : read_sequence_type(reader, TYPE_VECTOR);
    reader_expected(reader, "a type");
    return reader->unknown;
}

static Type *read_suffix(Reader *reader, Type *type) {
    if (accept(reader, '('))
        return read_function_type(reader, type);
    uint32_t space = accept_word(reader, "addrspace") ? read_address_space(reader) : 0;
    expect(reader, '*');
    reader->saw_star = true;
    return pointer_to(reader, type, space);
}

static bool at_suffix(const Reader *reader) {
    return token_is(reader->token, '*') || token_is(reader->token, '(') || token_is_word(reader->token, "addrspace");
}

static __attribute__((noinline)) Type *read_compound_type(Reader *reader, Type *base) {
    uint32_t depth = reader->depth;
    Type *type = !reader_descend(reader) ? reader->unknown : base ? base : read_base_type(reader);
    for (reader->type_weight++; at_suffix(reader) && reader_descend(reader); reader->type_weight++)
        type = read_suffix(reader, type);
    reader->depth = depth;
    return type;
}

Type *read_type(Reader *reader) {
    Type *base = reader->token.kind == TOKEN_WORD ? read_keyword_type(reader) : NULL;
    reader->type_weight++;
    return base && !at_suffix(reader) ? base : read_compound_type(reader, base);
}

/* Only a struct is a type of its own; any other definition is an alias. One that was used before its definition, or
 * that would be huge when spelled out, keeps its name all the same. */
void read_type_definition(Reader *reader, Token name) {
    TypeName *entry = find_type_name(reader, name);
    entry->declared = true;
    if (accept_word(reader, "opaque"))
        return;
    bool is_struct = token_is(reader->token, '{') || (token_is(reader->token, '<') && token_is(peek(reader), '{'));
    uint64_t weight = reader->type_weight;
    Type *body = read_type(reader);
    weight = reader->type_weight - weight;
    if (reader->failed || entry->defined)
        return;
    entry->defined = true;
    if (!entry->type && !(is_struct && body->kind == TYPE_STRUCT) && weight <= HEAVIEST_ALIAS) {
        entry->type = body;
        entry->weight = weight;
        return;
    }
    if (!entry->type)
        entry->type = type_named(&reader->module->types, name.text);
    Span written = entry->type->name;
    *entry->type = *body;
    entry->type->name = written;
    VECTOR_PUSH(&reader->lasting, reader->named_types, entry->type);
}

/* How deeply the type nests by value, as far as the limit. A named type is measured once; meeting it while it is being
 * measured means that it contains itself. */
static uint32_t nesting(Reader *reader, Map *known, Type *type, uint32_t depth) {
    if (type->kind != TYPE_STRUCT && type->kind != TYPE_ARRAY && type->kind != TYPE_VECTOR)
        return 0;
    if (depth > TEXT_NESTING_LIMIT)
        return depth;
    uint32_t *height = type->name.length ? map_get(known, type->name) : NULL;
    if (height)
        return *height;
    uint32_t deepest = 0;
    if (type->name.length) {
        *map_slot(&reader->scratch, known, type->name) = height = ARENA_NEW(&reader->scratch, uint32_t);
        *height = TEXT_NESTING_LIMIT;
    }
    for (uint64_t i = 0; i < (type->kind == TYPE_STRUCT ? type->count : 1); i++) {
        uint32_t below = nesting(reader, known, type_member(type, i), depth + 1);
        deepest = below > deepest ? below : deepest;
    }
    if (height)
        *height = deepest + 1;
    return deepest + 1;
}

void forget_unsound_types(Reader *reader) {
    Map known = {0};
    for (uint32_t i = 0; i < reader->named_types.count; i++) {
        Type *type = reader->named_types.items[i];
        if (nesting(reader, &known, type, 0) > TEXT_NESTING_LIMIT)
            *type = (Type){.kind = TYPE_OTHER, .name = type->name};
    }
}
