/* An input: everything that two runs are given alike. That is the arguments, what memory holds, and what unknown
 * functions do and return. Each part is drawn when a run first asks for it, and so has the type that the run reads. */
#pragma once

#include "core/interpreter/exact/state.h"
#include "core/refinement/table.h"

typedef enum { DRAW_ARGUMENT, DRAW_MEMORY, DRAW_RESULT, DRAW_WRITTEN, DRAW_CONDUCT } DrawKind;

/* What an unknown function does, if it may. */
typedef enum { CONDUCT_RETURN, CONDUCT_WRITE_ARGUMENT, CONDUCT_WRITE_OTHER, CONDUCT_UNWIND, CONDUCT_STOP } Conduct;

typedef struct {
    uint64_t key; /* names this part of any input */
    DrawKind kind;
    Leaf leaf;
    uint32_t index;    /* of the argument; of the observable call, from 1, or 0 for a call with no effect */
    MemoryPlace place; /* of memory */
    Span callee;       /* empty for one that is called through a pointer */
    Cell value;
} Draw;

typedef VECTOR(Draw) Draws;

typedef enum {
    STYLE_ZERO, /* with each pointer to an object of its own */
    STYLE_TINY,
    STYLE_SMALL,
    STYLE_CONSTANTS, /* the functions' own, and their neighbours */
    STYLE_EDGES,
    STYLE_ONE_EDGE, /* the same throughout, give or take its sign */
    STYLE_ANY,
} ValueStyle;

typedef struct {
    uint64_t seed;
    ValueStyle style;
    bool has_poison, has_undef, has_aliases;
    bool has_busy_callees;    /* unknown functions do more than return */
    bool has_curious_callees; /* see outside_touch */
    bool initialises_globals; /* otherwise those that another module can write hold anything */
    bool is_counted;          /* integer arguments are the digits of `seed` */
    Draws pinned;             /* these parts are not drawn */
} CallInput;

/* What values are worth trying for one pair of functions. */
typedef struct {
    VECTOR(Wide) integers;
    VECTOR(double) floats;
    VECTOR(Cell) symbols;
    uint32_t argument_bits; /* of all the integer arguments */
    uint32_t pointer_arguments;
    uint64_t exclusive; /* the input objects of noalias arguments */
    bool pedantic;
} Palette;

/* The parts of one input that have been drawn so far. */
typedef struct {
    Arena *arena;
    Program *program; /* the target, which sees addresses and padding as plain bits */
    Palette palette;
    const CallInput *input;
    Draws drawn;
    KeyTable indices, pinned, byte_indices;
    VECTOR(Byte) bytes;
    uint64_t hash; /* of all that was drawn */
    uint32_t counted_bits;
} Drawing;

void drawing_start(Drawing *drawing, const CallInput *input);

/* `draw` has all but its value. The value will mostly keep `promises`, which may be NULL. */
Cell drawing_value(Drawing *drawing, Draw draw, const ValuePromises *promises);

/* As Environment.draw. */
void drawing_memory(Drawing *drawing, MemoryPlace place, const Leaf *leaf, Byte *bytes);

/* A copy in which this part is as given. */
CallInput input_pin(Arena *arena, CallInput input, Draw draw);

/* values.c */
void palette_fill(Drawing *drawing, Program *source, const Function *before, const Function *after);
Cell value_draw(Drawing *drawing, const CallInput *input, const Draw *draw, const ValuePromises *promises);

/* The start of the input object that is an argument's own, or another part's. */
Cell value_own_object(const Program *program, const Draw *draw);
