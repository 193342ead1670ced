/* The structure of metadata, which the model keeps as text. Each node is parsed when it is first asked for. */
#pragma once

#include "core/text/unmodelled.h"

typedef enum { METADATA_OTHER, METADATA_NODE, METADATA_STRING, METADATA_INTEGER } MetadataKind;

/* As in LLVM, equal metadata has one address unless it is marked distinct or refers to itself. */
typedef struct Metadata Metadata;
struct Metadata {
    MetadataKind kind; /* a specialised node such as !DILocation, and one that is not defined, are METADATA_OTHER */
    Span text;         /* of a string, without quotes */
    Wide integer;      /* sign-extended */
    VECTOR(const Metadata *) operands;
    bool is_distinct;
};

typedef struct {
    Arena *arena;
    const Outline *outline;
    Span source; /* the module's */
    Map parsed, unique;
} MetadataReader;

/* Reads one piece of metadata, such as `!5` or `!{i32 1}`, with all that it refers to. Never NULL. What lies deeper
 * than 64 nodes is METADATA_OTHER. */
const Metadata *metadata_read(MetadataReader *reader, Lexer *lexer);

/* Takes the next attachment of an instruction's trailer, leaving the lexer before its node. */
bool metadata_next_attachment(Lexer *lexer, Span *kind);

/* Whether a branch has !llvm.loop with a hint whose name starts so. */
bool metadata_has_loop_hint(MetadataReader *reader, const Instruction *branch, const char *prefix);

/* The bits of a TOKEN_INTEGER in decimal, sign-extended. */
Wide token_integer(Token token);

/* The operand, if there is one of that kind at that place; otherwise NULL. */
static inline const Metadata *metadata_operand(const Metadata *node, uint32_t index, MetadataKind kind) {
    return node && index < node->operands.count && node->operands.items[index]->kind == kind
               ? node->operands.items[index]
               : NULL;
}
