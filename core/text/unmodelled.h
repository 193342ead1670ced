/* What a module's text says beyond the fields of core/ir/ir.h: attributes, and the entities that are only copied. */
#pragma once

#include "core/ir/ir.h"
#include "core/text/lexer.h"

/* A keyword, a "key", a #group or the !kind of an attachment. */
typedef struct {
    Token token;
    Span value; /* what follows its =, if anything */
} Attribute;

/* The next attribute of some text. Types, flags, numbers and whatever is in brackets are passed over. */
bool attribute_next(Lexer *lexer, Attribute *attribute);

/* The text that holds the attributes of one parameter. */
Span text_parameter_attributes(const Function *function, uint32_t index);

/* The text of an opaque call that holds the attributes of its result (place 0), of an argument (from 1) or of the call
 * as a whole (after those). The call has no metadata arguments. */
Span text_call_attributes(const Instruction *call, uint32_t place);

typedef struct {
    Map groups;           /* from "#0" to the Span of its attributes */
    Map nodes;            /* from "!0" to where its definition goes on after the = sign; see core/text/metadata.h */
    Span *global_endings; /* by id, what follows a variable's initializer */
    Spans metadata_names; /* "!llvm.ident" */
    Spans flags;          /* the keys of the module flags, with their quotes */
    Span other;           /* an entity that is none of these and may affect a program: assembly, say */
} Outline;

/* O(the text outside functions and globals). */
Outline text_outline(Arena *arena, const Module *module);
