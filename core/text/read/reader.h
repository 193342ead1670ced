/* What the parts of the .ll reader share. Private to core/text/read/.
 *
 * The reader makes two passes. The first takes in types, globals and function headers and steps over the rest; the
 * second reads initializers and bodies, when every symbol is known.
 *
 * A failure is sticky: it is recorded, the token becomes TOKEN_END for good, and every function goes on to return
 * something harmless. So callers test `failed` only where they loop or commit. */
#pragma once

#include "core/ir/constant.h"
#include "core/text/lexer.h"
#include "core/text/name_table.h"
#include "core/text/spelling.h"
#include "core/text/text.h"

/* Words that start an instruction without being the keyword of an Op. */
enum {
    WORD_TAIL = OP_COUNT,
    WORD_MUSTTAIL,
    WORD_NOTAIL,
    WORD_VOLATILE,
    WORD_UNWIND,
    WORD_MALLOC,
    WORD_FREE,
    WORD_GETRESULT,
    WORD_USELISTORDER,
    WORD_END,
    WORD_OTHER,
};

/* What is known of a local name. It is made at its first mention, so uses need no fixing up later. */
typedef struct {
    Value *value;
    Block *block;
    const char *mention; /* the first */
    bool defined;
} Local;

typedef struct TypeName TypeName;

/* The instruction being read. */
typedef struct {
    Instruction fields;
    const char *start;
    Values operands;
    Blocks labels;
    VECTOR(Hole) holes;
    VECTOR(PhiEntry) entries;
    Values wrapped;        /* the values inside metadata operands */
    Numbers wrapped_holes; /* and their places in `holes` */
    uint32_t phi_prefix;
} PendingInstruction;

/* What the first pass leaves for the second. */
typedef struct {
    Original *original;
    const char *operand; /* where the personality or the initializer starts */
    const char *operand_end;
    const char *body;       /* just inside the opening brace; NULL in a declaration */
    Token *parameter_names; /* TOKEN_END where there is none */
    Numbers block_numbers;  /* by id */
    Map blocks;             /* by label, built when a blockaddress asks */
} Pending;

typedef struct {
    Token function, label;
    Constant *constant; /* NULL if the text around it has no model */
} Address;

/* Zeroed memory taken from an arena a stretch at a time, for the many small things that a body is made of. */
typedef struct {
    char *next;
    size_t left;
} Pool;

typedef struct {
    Arena *arena;
    Arena lasting, scratch; /* for the whole read, and for one function */
    Module *module;
    Type *unknown;
    Instruction blank; /* copying it is quicker than zeroing a draft */

    Lexer lexer;
    Token token;
    const char *previous_end;
    uint32_t depth;
    bool in_constant;
    bool skips_locals;    /* otherwise a %name in what is skipped is a type */
    Value **bytes;        /* the i8 constants that strings share */
    uint8_t opcodes[256]; /* a hash table of keywords, for opcode_of */

    bool failed, invalid, failed_at_end;
    const char *failure_at;
    Diagnostic failure;

    bool opaque_pointers; /* read T* as ptr */
    bool saw_star, saw_ptr, saw_old_syntax;
    Map types, attribute_groups;
    VECTOR(TypeName *) type_names; /* the values of `types` */
    VECTOR(Type *) named_types;
    Type *recent_pointers[64]; /* by pointee; it saves interning a typed pointer at each use */
    uint32_t unnamed_types;
    uint64_t type_weight; /* grows with each type read, aliases at their full size */
    VECTOR(Pending *) functions, globals;
    VECTOR(Address) addresses;

    Function *function; /* whose body is being read */
    NameTable named;
    VECTOR(void *) numbered; /* indexed by number; one too large for the text goes in far_numbered */
    NameTable far_numbered;
    Pool pool, scratch_pool;
    VECTOR(Local *) forward;
    uint32_t next_number;
    bool saw_quoted_name; /* or a label such as 1st:, which has to be quoted where it is used */
    PendingInstruction draft;
} Reader;

static inline void *pool_take(Arena *arena, Pool *pool, size_t size) {
    enum { ALIGNMENT = 16, STRETCH = 2048 };
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > STRETCH / 4)
        return arena_alloc(arena, size);
    if (size >= pool->left)
        *pool = (Pool){arena_alloc(arena, STRETCH), STRETCH};
    pool->left -= size;
    return (pool->next += size) - size;
}

/* Zeroed memory that lives as long as the module. */
static inline void *reader_take(Reader *reader, size_t size) { return pool_take(reader->arena, &reader->pool, size); }

/* Tokens */

static inline void advance(Reader *reader) {
    reader->previous_end = reader->lexer.next;
    lexer_take(&reader->lexer, &reader->token);
}

static inline Token peek(const Reader *reader) { return lexer_next(&(Lexer){reader->lexer.next, reader->lexer.end}); }

static inline bool accept(Reader *reader, char punctuation) {
    bool found = token_is(reader->token, punctuation);
    if (found)
        advance(reader);
    return found;
}

static inline bool accept_word(Reader *reader, const char *word) {
    bool found = token_is_word(reader->token, word);
    if (found)
        advance(reader);
    return found;
}

static inline bool is_keyword(Span word, Span keyword) {
    return word.length == keyword.length && names_equal(word.data, keyword.data, word.length);
}

/* From `start` to the end of the last token taken. */
static inline Span read_since(const Reader *reader, const char *start) {
    return (Span){start, reader->previous_end > start ? (size_t)(reader->previous_end - start) : 0};
}

/* Starts afresh on a part of the source, with no failure. */
void reader_seek(Reader *reader, const char *start, const char *end);

/* reader_fail is for text that we cannot model, and reader_reject for a fault that LLVM rejects too. Only the first
 * failure is kept. */
void reader_fail(Reader *reader, const char *format, ...) PRINTF_LIKE(2);
void reader_reject(Reader *reader, const char *at, const char *format, ...) PRINTF_LIKE(3);
void reader_expected(Reader *reader, const char *what);

static inline void expect(Reader *reader, char punctuation) {
    if (!accept(reader, punctuation))
        reader_expected(reader, (char[]){'\'', punctuation, '\'', '\0'});
}

static inline void expect_word(Reader *reader, const char *word) {
    if (!accept_word(reader, word))
        reader_expected(reader, word);
}

static inline Token expect_token(Reader *reader, TokenKind kind, const char *what) {
    if (reader->token.kind != kind)
        reader_expected(reader, what);
    Token token = reader->token;
    advance(reader);
    return token;
}

uint64_t expect_number(Reader *reader, uint64_t most);

/* For the items of a bracketed list: takes the comma before each but the first, or the closing bracket. */
bool list_continues(Reader *reader, char close, bool first);

/* Enters one more level of nesting; false past the limit. The caller undoes it with reader->depth--, whatever it
 * returned. */
bool reader_descend(Reader *reader);

/* Takes a token, or all of the bracketed group that it opens. */
void skip_group(Reader *reader);
void skip_attachment(Reader *reader);
void skip_use_list_order(Reader *reader);

/* The length of the rest of the line after the last token taken, if no token is on it; otherwise 0. */
uint32_t rest_of_line(const Reader *reader);

void opcodes_prepare(Reader *reader);

/* An Op or one of the WORD_ constants. */
unsigned opcode_of(const Reader *reader, Token token);

/* Attributes */

typedef struct {
    Span text;
    uint16_t traits;
    uint32_t address_space;
} Attributes;

/* Takes attributes and other modifiers, up to the first token that `stops`. */
Attributes read_attributes(Reader *reader, bool (*stops)(const Reader *));

/* Whether the token is a result's name as LLVM 2.0 wrote it, in quotes with no sigil, and not an attribute. */
bool names_result(const Reader *reader);

uint16_t traits_of_word(Span word);
uint16_t traits_of_group(const Reader *reader, Token group);
uint32_t read_address_space(Reader *reader);

/* Types, constants and operands */

static inline bool at_int_type(const Reader *reader) {
    Span word = reader->token.text;
    return word.length > 1 && word.data[0] == 'i' && word.data[1] >= '0' && word.data[1] <= '9';
}

bool at_type(const Reader *reader);
Type *read_type(Reader *reader);
void read_type_definition(Reader *reader, Token name);
void mention_type(Reader *reader, Token name);
void list_undeclared_types(Reader *reader);

/* Drops the body of each named type that contains itself or nests past the limit, so that no code recurses on it for
 * ever. */
void forget_unsound_types(Reader *reader);
Type *pointer_to(Reader *reader, Type *pointee, uint32_t address_space);

bool at_value(const Reader *reader);
Value *read_value(Reader *reader, Type *type);
Value *read_number(Reader *reader, Type *type);
uint32_t read_flags(Reader *reader, Op op);
Predicate read_predicate(Reader *reader, Op op);

/* Takes a blockaddress, whose block is looked up when every function has been read. */
void read_block_address(Reader *reader, Constant *constant);
void resolve_block_addresses(Reader *reader);

/* Locals */

/* Each of these consumes the current token. */
Value *use_value(Reader *reader, Type *type);
Block *use_label(Reader *reader);

/* Defines a local. `name` is TOKEN_END if none is written. Stores the name in `given`, which stays empty for a numbered
 * one. */
Local *define_local(Reader *reader, Token name, const char *at, Span *given);
void check_locals_defined(Reader *reader);

/* Instructions and bodies. These fill in reader->draft. */

Value *read_operand(Reader *reader, Type *type);
Type *read_typed_operand(Reader *reader); /* returns the type that is written */
void read_label(Reader *reader);
void read_label_list(Reader *reader);

/* Marks the text from `start` to the end of the last token taken as an operand or a label of the draft. */
static inline void add_hole(Reader *reader, const char *start, uint32_t index, bool is_label) {
    PendingInstruction *draft = &reader->draft;
    draft->holes.items = vector_make_room(&reader->lasting, draft->holes.items, draft->holes.count,
                                          &draft->holes.capacity, sizeof(Hole));
    draft->holes.items[draft->holes.count++] =
        (Hole){(uint32_t)(start - draft->start), (uint32_t)(reader->previous_end - start), index & INT32_MAX, is_label};
}

/* Takes a comma, unless it starts the attachments. */
bool accept_operand_comma(Reader *reader);
bool at_instruction(const Reader *reader);

void read_operation(Reader *reader);
void read_call(Reader *reader);
void read_phi(Reader *reader);

/* Returns the end of the record's first operand, after which the text is kept as its trailer; NULL if it is opaque. */
const char *read_debug_record(Reader *reader);
void read_alloca(Reader *reader);
void read_load(Reader *reader);
void read_store(Reader *reader);
void read_atomic(Reader *reader);
void read_element_pointer(Reader *reader);

/* Gives each phi its operands, once all edges are known. */
void connect_phis(Reader *reader);

/* Models the body, or freezes the function. */
void read_body(Reader *reader, Pending *pending);

/* Top level */

bool at_entity(const Reader *reader);
void read_function(Reader *reader);
void read_global(Reader *reader);
void finish_function_header(Reader *reader, Pending *pending);
void finish_global(Reader *reader, Pending *pending);
