/* Steps that pass a value through memory. */
#include "core/text/text.h"
#include "mutate/valid/compute/chain.h"

static void store(Chain *chain, Value *value, Value *address) {
    Instruction *access = build_store(&chain->at, value, address, 1u << chain_below(chain, 5));
    access->flags = chain_percent(chain, 25) ? FLAG_VOLATILE : 0;
}

/* Loads and stores, including extending and truncating ones, and runs of adjacent accesses for a compiler to merge. */
Value *step_access(Chain *chain, Value *value) {
    if (!chain_may_use_memory(chain))
        return NULL;
    Type *type = value->type;
    if (chain_percent(chain, 30) || !type_is_storable(type))
        type = chain_shaped_like(chain, chain_int(chain, 8u << chain_below(chain, 3)), type);
    Value *address = chain_address(chain, NULL);
    for (uint32_t left = choice_skewed(chain->choice, 1, 4); left; left--) {
        if (chain_percent(chain, 50)) {
            store(chain, chain_is_reckless(chain) ? chain_operand(chain, type) : chain_convert(chain, value, type),
                  address);
        } else {
            Value *loaded = build_load(&chain->at, type, address, 1u << chain_below(chain, 5));
            loaded = chain_keep(chain, chain_convert(chain, loaded, value->type));
            Op op = lanes_are_ints(value->type) ? OP_ADD : OP_FADD;
            value = type_lane_bits(value->type) ? build_binary(&chain->at, op, value, loaded) : loaded;
        }
        if (left > 1)
            address = build_element_pointer(&chain->at, type, address, chain_number(chain, chain_int(chain, 64), 1));
    }
    return value;
}

/* In `format`, each $ stands for the next operand. */
static Value *build_atomic(Chain *chain, Op op, Type *type, Value *const *operands, uint32_t count,
                           const char *format) {
    Instruction *atomic = build(&chain->at, op, type, operands, count);
    atomic->traits = TRAIT_ATOMIC;
    text_spell(atomic, format);
    return &atomic->value;
}

Value *step_atomic(Chain *chain, Value *value) {
    static const char *const orders[] = {"monotonic", "acquire", "release", "acq_rel", "seq_cst"};
    static const char *const int_updates[] = {"xchg", "add", "sub",  "and",  "nand",      "or",       "xor",
                                              "max",  "min", "umax", "umin", "uinc_wrap", "udec_wrap"};
    static const char *const float_updates[] = {"xchg", "fadd", "fsub", "fmax", "fmin"};
    Arena *scratch = &chain->mutator->scratch;
    Type *type = value->type;
    uint32_t bits = type_lane_bits(type);
    if (type->kind == TYPE_VECTOR || bits < 8 || bits > WIDE_BITS || bits & (bits - 1))
        return NULL;
    const char *order = CHAIN_OF(chain, orders), *plain = chain_percent(chain, 50) ? "monotonic" : "seq_cst";
    Value *address = chain_address(chain, NULL);
    const char *name = chain_type_name(chain, type);
    uint32_t kind = chain_below(chain, 10);
    if (kind < 2) {
        build_atomic(chain, OP_STORE, NULL, (Value *[]){value, address}, 2,
                     arena_printf(scratch, "store atomic %s $, ptr $ %s, align %u", name, plain, bits / 8));
        if (kind)
            build_atomic(chain, OP_FENCE, NULL, NULL, 0, "fence seq_cst");
        return build_atomic(chain, OP_LOAD, type, (Value *[]){chain_address(chain, NULL)}, 1,
                            arena_printf(scratch, "load atomic %s, ptr $ %s, align %u", name, plain, bits / 8));
    }
    if (kind < 5 && type_is_int(type)) {
        Type *pair = type_struct(mutator_types(chain->mutator), (Type *[]){type, chain_int(chain, 1)}, 2);
        Value *both = build_atomic(chain, OP_CMPXCHG, pair, (Value *[]){address, chain_operand(chain, type), value}, 3,
                                   arena_printf(scratch, "cmpxchg %sptr $, %s $, %s $ %s %s, align %u",
                                                kind == 2 ? "weak " : "", name, name, order, plain, bits / 8));
        Value *old = build_extract(&chain->at, both, 0);
        return chain_percent(chain, 50) ? old
                                        : build_select(&chain->at, build_extract(&chain->at, both, 1), value, old);
    }
    const char *update = type_is_int(type) ? CHAIN_OF(chain, int_updates) : CHAIN_OF(chain, float_updates);
    Value *old =
        build_atomic(chain, OP_ATOMICRMW, type, (Value *[]){address, value}, 2,
                     arena_printf(scratch, "atomicrmw %s ptr $, %s $ %s, align %u", update, name, order, bits / 8));
    return chain_percent(chain, 75) ? old : value;
}

/* Passes the value through a large, overaligned or variable-sized alloca. A module that names a target is left alone,
 * since its stack may be in another address space. */
Value *step_stack(Chain *chain, Value *value) {
    static const uint32_t lengths[] = {1, 1, 2, 30, 250, 1000, 4100, 70000};
    const Module *module = chain->mutator->module;
    if (module->triple.length || module->data_layout.length || !type_is_storable(value->type))
        return NULL;
    Block *entry = chain->mutator->function->first;
    Value *slot;
    if (value->type->scalable || chain_percent(chain, 75)) {
        uint32_t length = value->type->scalable ? 1 : CHAIN_OF(chain, lengths);
        Type *type = length > 1 ? type_array(mutator_types(chain->mutator), value->type, length) : value->type;
        slot = build_alloca(&(Builder){entry, block_first_non_phi(entry)}, type,
                            value->type->scalable ? 16 : 4u << chain_below(chain, 6));
        named(slot, "new.slot");
    } else {
        Value *length = build_binary_int(&chain->at, OP_AND, chain_operand(chain, chain_int(chain, 32)), 255);
        Instruction *dynamic = build(&chain->at, OP_ALLOCA, chain_pointer_type(chain), &length, 1);
        dynamic->access_type = value->type;
        slot = &dynamic->value;
    }
    store(chain, value, chain_keep(chain, slot));
    chain_call(chain, type_plain(mutator_types(chain->mutator), TYPE_VOID), &slot, 1);
    return build_load(&chain->at, value->type, slot, 4);
}

Value *step_thread_local(Chain *chain, Value *value) {
    static const char *const models[] = {"thread_local", "internal thread_local", "thread_local(initialexec)",
                                         "dso_local thread_local(localexec)"};
    Module *module = chain->mutator->module;
    Span name = module_unused_name(module, SPAN("new.local"));
    Global *global = module_add_global(module, name, value->type, constant_zero(module, value->type));
    global->linkage = span_of(CHAIN_OF(chain, models));
    Value *address = chain_intrinsic(chain, INTRINSIC_THREADLOCAL_ADDRESS, &global->value);
    Value *old = build_load(&chain->at, value->type, address, 1);
    store(chain, value, chain_keep(chain, address));
    return old;
}
