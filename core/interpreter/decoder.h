/* Decoding one function: decode.c has its registers and control flow, and decode_value.c the other instructions. */
#pragma once

#include "core/interpreter/state.h"

typedef struct {
    Interpreter *interpreter;
    Instruction *instruction; /* the one at hand */
    const char *objection;    /* to it */
    uint32_t extra_cost;      /* the fuel for its block, beyond one for each step */

    uint32_t *register_of; /* by value id; the first of as many as the value has leaves */
    uint32_t *first_route; /* by block id; an edge's route is its slot further on */
    bool *starts_dead;     /* by value id */
    Cells registers;
    VECTOR(DecodedStep) steps;
    VECTOR(Move) moves;
    Route *routes;
} Decoder;

/* A value of a modelled type. If it is a constant that is not modelled, sets the objection. */
uint32_t decoder_register(Decoder *decoder, const Value *value);
uint32_t decoder_constant(Decoder *decoder, Cell cell);

static inline uint32_t decoder_operand(Decoder *decoder, uint32_t index) {
    return decoder_register(decoder, instruction_operand(decoder->instruction, index));
}

static inline uint32_t decoder_leaves(Decoder *decoder, const Type *type) {
    return layout_leaf_count(&decoder->interpreter->layouts, type);
}

/* Appends a step, whose other fields are zero. Valid until the next. */
static inline DecodedStep *decoder_add(Decoder *decoder, StepCode code, uint32_t to, uint32_t a, uint32_t b) {
    decoder->steps.items = vector_make_room(decoder->interpreter->arena, decoder->steps.items, decoder->steps.count,
                                            &decoder->steps.capacity, sizeof(DecodedStep));
    DecodedStep *step = &decoder->steps.items[decoder->steps.count++];
    *step = (DecodedStep){.code = (uint8_t)code, .to = to, .a = a, .b = b, .origin = decoder->instruction};
    return step;
}

/* The instruction at hand, to which the model has no objection. Of a terminator it decodes only the call, if any. */
void decode_value(Decoder *decoder);
