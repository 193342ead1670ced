/* The variables of a region. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"

void frame_open(Gen *gen, Frame *frame, bool carry_sum) {
    *frame = (Frame){.outer = gen->frame};
    Value *sum = (carry_sum || gen->lacks_memory) && gen->frame ? *frame_variable(gen, 0) : NULL;
    gen->frame = frame;
    frame_add(gen, sum, "sum", true);
}

uint32_t frame_add(Gen *gen, Value *value, const char *name, bool reserved) {
    VECTOR_PUSH(gen->arena, gen->frame->variables, (Variable){value, name, reserved});
    return gen->frame->variables.count - 1;
}

void frame_add_passengers(Gen *gen, uint32_t most) {
    static const char *const names[] = {"p", "q", "u", "v", "acc", "val"};
    for (uint32_t count = gen->requested && most ? gen_between(gen, 1, most) : 0; count; count--) {
        Value *value = code_operand(gen, code_type(gen), 0);
        frame_add(gen, value, GEN_OF(gen, names), false);
    }
}

Variable *frame_draw_variable(Gen *gen) {
    uint32_t count = gen->frame->variables.count;
    Variable *variable = count > 1 ? &gen->frame->variables.items[gen_between(gen, 1, count - 1)] : NULL;
    return variable && !variable->reserved ? variable : NULL;
}

Value **frame_save(Gen *gen) {
    Value **values = ARENA_ARRAY(gen->arena, Value *, gen->frame->variables.count);
    for (uint32_t i = 0; i < gen->frame->variables.count; i++)
        values[i] = *frame_variable(gen, i);
    return values;
}

void frame_restore(Gen *gen, Value *const *values) {
    for (uint32_t i = 0; i < gen->frame->variables.count; i++)
        *frame_variable(gen, i) = values[i];
}

/* Adds the value to a variable of the frame, so that regions feed each other's phis. */
static bool pass_on(Gen *gen, Value *value) {
    Variable *heir = frame_draw_variable(gen);
    if (!heir || !type_is_int(type_scalar(heir->value->type)))
        return false;
    if (*frame_variable(gen, 0) && gen_percent(gen, gen->style.watch_percent))
        return false;
    heir->value = build_binary(&gen->at, OP_ADD, heir->value, code_convert(gen, value, heir->value->type));
    return true;
}

void frame_close(Gen *gen) {
    uint32_t count = gen->frame->variables.count, observed = 0;
    Value **values = frame_save(gen);
    gen->frame = gen->frame->outer;
    if (values[0])
        *frame_variable(gen, 0) = values[0];
    for (uint32_t i = 1; i < count; i++)
        if (!pass_on(gen, code_keep(gen, values[i])))
            values[observed++] = values[i];
    code_observe_all(gen, values, observed);
}
