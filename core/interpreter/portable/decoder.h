/* Decoding one function: decode.c has its registers and control flow, and decode_value.c the other instructions. */
#pragma once

#include "core/interpreter/portable/state.h"

typedef struct {
    Interpreter *interpreter;
    Instruction *instruction; /* the one being decoded */
    const char *objection;    /* why it cannot be run; NULL if it can */
    uint32_t extra_cost;      /* the fuel for its block, beyond one for each step */

    uint32_t *register_of; /* by value id; the first of its registers, one for each scalar */
    uint32_t *first_route; /* by block id; add an edge's slot to get its route */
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

/* Decodes decoder->instruction, which model_objection has accepted. Of a terminator it decodes only the call, if
 * any. */
void decode_value(Decoder *decoder);
