/* What the reader keeps so that the writer can give back unchanged code byte for byte. Private to core/text/.
 *
 * A spelling is the text that one thing was read from, with holes where its operands and labels stand. Every span here
 * points into the module's source, and a function's spellings, laid end to end, are exactly its source. */
#pragma once

#include "core/ir/ir.h"
#include "core/text/float/literal.h"

/* A value or a label within a spelling's text, which the writer replaces with what is there now. */
typedef struct {
    uint32_t start, length;
    uint32_t index : 31; /* of the operand, successor, argument or printed phi entry */
    uint32_t is_label : 1;
} Hole;

/* The text of an instruction, of a block's label, of a function's header or of a global. */
struct Spelling {
    const char *start;
    const PhiOrder *order; /* the one that was read; whoever changes it in place calls instruction_changed */
    uint32_t before;       /* these are the lengths of consecutive parts; first the comment lines and the indentation */
    uint32_t name;         /* "%x" or "entry:"; may be empty */
    uint32_t equals;       /* " = " */
    uint32_t text;         /* from the opcode up to the trailer */
    uint32_t trailer;
    uint32_t after;      /* the rest of the line with its newline, if only a comment is there */
    uint32_t phi_prefix; /* how much of a phi's text comes before its entries */
    uint32_t hole_count; /* 0 for a phi whose entries are spaced as the writer spaces them */
    Hole holes[];
};

static inline Span spelling_before(const Spelling *spelling) { return (Span){spelling->start, spelling->before}; }
static inline Span spelling_name(const Spelling *spelling) {
    return (Span){spelling->start + spelling->before, spelling->name};
}
static inline Span spelling_equals(const Spelling *spelling) {
    return (Span){spelling->start + spelling->before + spelling->name, spelling->equals};
}
static inline Span spelling_text(const Spelling *spelling) {
    return (Span){spelling_equals(spelling).data + spelling->equals, spelling->text};
}
static inline Span spelling_after(const Spelling *spelling) {
    return (Span){spelling_text(spelling).data + spelling->text + spelling->trailer, spelling->after};
}

/* Whether the value still has the unquoted name that it was read with, so that the name's text can be copied. */
static inline bool value_name_is_in_place(const Instruction *instruction) {
    const Spelling *spelling = instruction->spelling;
    Span name = instruction->value.name;
    return spelling && name.length + 1 == spelling->name && name.data == spelling_name(spelling).data + 1;
}
static inline bool block_name_is_in_place(const Block *block) {
    const Spelling *spelling = block->spelling;
    return spelling && block->name.length + 1 == spelling->name && block->name.data == spelling_name(spelling).data &&
           (uint8_t)(block->name.data[0] - '0') > 9;
}

/* A function or a global as it was read. The writer compares it with the model to see what has changed. */
typedef struct {
    Value *symbol;
    Span source; /* empty for an intrinsic that is called without a declaration */
    Span name, linkage, attributes;
    Type *type;       /* the signature, or the content type */
    Value *operand;   /* the personality, or the initializer */
    Span *parameters; /* the attributes of each */
    Span ending;      /* a function's closing brace with what precedes it; what follows a global's alignment */
    uint32_t alignment;
    uint32_t value_count, block_count; /* the ids below these were read */
    bool is_constant, has_quoted_names;
} Original;

/* A piece of source that an edit elsewhere can make wrong. With a block, it is the label in a blockaddress, and is
 * rewritten if that block is renumbered. With none, it is a uselistorder directive, and any edit drops it. */
typedef struct {
    Span text;
    Block *block;
} Patch;

struct Layout {
    VECTOR(Original *) symbols; /* in source order */
    Original **functions;       /* by id */
    uint32_t function_count, global_count;
    VECTOR(Patch) patches; /* in source order */
    Span triple, data_layout;
    FloatSyntax floats;     /* of new constants: LLVM 23's if some constant that was read needs it */
    Spans undeclared_types; /* the first mention of each */
};

/* NULL if the function was not read. */
static inline const Original *function_original(const Function *function) {
    const Layout *layout = function->module->layout;
    return layout && function->value.id < layout->function_count ? layout->functions[function->value.id] : NULL;
}
