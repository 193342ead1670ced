/* What the writers of lowered modules (lower.h) share: names, and the filling in of patterns.
 *
 * In a pattern, `$` and a character stand for a part of the instruction at hand:
 *   $r        its result                      $T, $S   the result's type, unsigned and signed
 *   $0 $1 $2  its operands                    $t, $s   the same for operand 0
 *   $o        its operator, as C spells it    $m       the type that it loads or stores
 *   $*        the arguments of a call
 * A language gives the meaning of any other. */
#pragma once

#include "core/base/buffer.h"
#include "core/emit/lower.h"

typedef struct Printer Printer;

typedef struct {
    LowerOptions lowering;
    void (*type)(Buffer *out, const Type *type, bool is_signed);
    void (*value)(Printer *printer, const Value *value);
    void (*escape)(Printer *printer, const Instruction *instruction, char letter);
    void (*module)(Printer *printer);
} Syntax;

struct Printer {
    Arena *arena;
    const Syntax *syntax;
    Lowered lowered;
    Buffer *out;
    Buffer preamble;      /* declarations or constants that must go before the text being printed */
    uint32_t next_number; /* for names beyond those of its values */
};

/* The body of a Language's `write`. */
bool print_module(const Syntax *syntax, Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic);

/* The module's opening comment, as `//` lines and then an empty one. */
void print_header(const Module *module, Buffer *out);

static inline void print_text(Printer *printer, const char *text) { buffer_puts(printer->out, text); }
static inline void print_value(Printer *printer, const Value *value) { printer->syntax->value(printer, value); }
static inline void print_type(Printer *printer, const Type *type) { printer->syntax->type(printer->out, type, false); }
void print_pattern(Printer *printer, const Instruction *instruction, const char *pattern);

/* Identifiers that resemble the original names, are unique, and are no language's keywords. */
void print_name(Buffer *out, const Value *value);
void print_label(Buffer *out, const Block *block);

/* A constant of at most 64 bits. A float is in C's hexadecimal form, with no suffix. */
void print_number(Buffer *out, const Value *constant, bool is_signed);

/* The elements of a global's initializer, which is not all zeros, on lines that start with `indent`. */
void print_elements(Printer *printer, const Global *global, const char *indent, const char *suffix);

/* From operand `first` on, with commas between them. */
void print_operands(Printer *printer, const Instruction *instruction, uint32_t first);

/* Each parameter's name, `separator` and type, with commas between the parameters. */
void print_parameters(Printer *printer, const Function *function, const char *separator);

typedef void StatementPrinter(Printer *printer, const Instruction *instruction);
/* The body of a function in a language with gotos. Only a block that something branches to gets a label. */
void print_blocks(Printer *printer, const Function *function, StatementPrinter *statement);

/* Moves the preamble to where the output was `length` bytes long. O(what follows it). */
void print_preamble_at(Printer *printer, size_t length);

typedef struct {
    const Value *key;
    const Edge *edge;
} SwitchCase;

/* A switch's operands.count - 1 cases, in order of their keys, or grouped by their edges. */
SwitchCase *switch_cases(Arena *arena, const Instruction *dispatch, bool by_edge);
