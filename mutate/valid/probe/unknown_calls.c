/* Calls of functions that are only declared. Their attributes say what a pass may move across them. */
#include "mutate/valid/probe/probes.h"

static const UnknownFunction table[] = {
    {"use", "", "", false, 8},
    {"note", "nounwind willreturn memory(inaccessiblemem: readwrite)", "nounwind willreturn inaccessiblememonly", false,
     5},
    {"stall", "nounwind memory(none)", "nounwind readnone", false, 2},
    {"raise", "willreturn memory(inaccessiblemem: readwrite)", "willreturn inaccessiblememonly", false, 1},
    {"poke", "nounwind willreturn memory(argmem: readwrite)", "nounwind willreturn argmemonly", false, 1},
    {"get", "", "", true, 1},
    {"peek", "nounwind willreturn memory(read)", "nounwind willreturn readonly", true, 1},
    {"pure", "nounwind willreturn memory(none)", "nounwind willreturn readnone", true, 1},
};

const UnknownFunction *unknown_function_at(size_t index) { return index < COUNT_OF(table) ? &table[index] : NULL; }

Value *build_unknown_call(Mutator *mutator, Builder *builder, const UnknownFunction *callee, Value *argument,
                          Type *result) {
    TypeTable *types = mutator_types(mutator);
    Buffer name = {0};
    buffer_puts(&name, "unknown.");
    buffer_puts(&name, callee->name);
    if (callee->has_result)
        intrinsic_write_suffix(&name, result);
    intrinsic_write_suffix(&name, argument->type);
    Type *signature =
        type_function(types, callee->has_result ? result : type_plain(types, TYPE_VOID), &argument->type, 1);
    bool is_new = !module_find(mutator->module, buffer_span(&name));
    Value *symbol = module_declare(mutator->module, buffer_span(&name), signature);
    buffer_free(&name);
    if (is_new)
        as_function(symbol)->attributes =
            span_of(mutator_may_use(mutator, 16) ? callee->attributes : callee->attributes_before_16);
    return &build_call_to(builder, OP_CALL, signature, symbol, &argument)->value;
}

static const UnknownFunction *draw_callee(Choice *choice) {
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(table); i++)
        total += table[i].weight;
    const UnknownFunction *row = table;
    for (uint32_t left = choice_below(choice, total); left >= row->weight; row++)
        left -= row->weight;
    return row;
}

static bool can_pass(const Type *type) { return !type->scalable && intrinsic_has_suffix((Type *)type); }

/* In a funclet a call needs a bundle, and the limit of such a function is below LIMIT_FLOW. */
bool mutate_add_use(Mutator *mutator) {
    Instruction *place = mutator_is_modern(mutator) && mutator->limit == LIMIT_FLOW ? pick_cut(mutator, NULL) : NULL;
    Value *value = place ? scope_pick(mutator, scope_before(mutator, place), can_pass) : NULL;
    if (!value)
        return false;
    const UnknownFunction *callee = draw_callee(mutator->choice);
    Builder builder = builder_before(place);
    Type *result = value->type->kind == TYPE_POINTER ? mutator_i32(mutator) : value->type;
    Value *call = build_unknown_call(mutator, &builder, callee, value, result);
    if (callee->has_result)
        feed_user(mutator, place, named(call, "got"));
    return true;
}
