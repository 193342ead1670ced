/* Steps that call an intrinsic. They draw it from a pool of core/ir/intrinsics.def, and make its arguments from the
 * letters of its signature, where T is the type of the chain's value. */
#include "mutate/valid/compute/chain.h"

typedef struct {
    Chain *chain;
    Type *type;        /* T */
    uint32_t any_bits; /* of the lanes of N */
    bool may_poison;   /* a poison flag may be true */

    Type *signature;
    Value *arguments[INTRINSIC_MOST_PARAMETERS];
} Call;

static Type *type_of(const Call *call, char letter) {
    uint32_t any_bits = letter == 'I' ? 32 : call->any_bits;
    return signature_letter_type(mutator_types(call->chain->mutator), letter, call->type, any_bits);
}

static Type *result_type(const Call *call, Span letters) {
    TypeTable *types = mutator_types(call->chain->mutator);
    if (letters.length < 2)
        return letters.length ? type_of(call, letters.data[0]) : type_plain(types, TYPE_VOID);
    Type *first = type_of(call, letters.data[0]);
    return type_struct(types, (Type *[]){first, type_of(call, letters.data[1])}, 2);
}

static Value *argument_for(const Call *call, char letter, Type *type) {
    Chain *chain = call->chain;
    uint32_t lanes = (uint32_t)call->type->count;
    switch (letter) {
    case 'P': return chain_address(chain, NULL);
    case 'Q': return chain_address(chain, call->type);
    case 'M': return chain_percent(chain, 80) ? chain_mask(chain, call->type) : chain_operand(chain, type);
    case 'A':
    case 'I':
        return chain_percent(chain, 50) ? chain_operand(chain, type)
                                        : chain_number(chain, type, choice_skewed(chain->choice, 1, 300));
    case 'l': return build_binary_int(&chain->at, OP_UREM, chain_operand(chain, type), lanes + 1);
    case 'o':
    case 'z': return chain_number(chain, type, 0);
    case 'i': return chain_number(chain, type, 1);
    case 'k':
    case 'y': return chain_number(chain, type, choice_skewed(chain->choice, 0, 200));
    case 'f': return chain_number(chain, type, call->may_poison && chain_percent(chain, 40));
    case 'r':
    case 'b': return chain_number(chain, type, chain_percent(chain, 40));
    case 'a': return chain_number(chain, type, 1 << chain_below(chain, 5));
    case 'c': return chain_number(chain, type, chain_below(chain, 1024));
    case 's': return chain_number(chain, type, chain_below(chain, type_lane_bits(call->type)));
    case 'n': return chain_number(chain, type, chain_below(chain, lanes));
    default: return chain_operand(chain, type);
    }
}

/* Builds the arguments. `value` goes to the first parameter that is a T or a D, if there is one. */
static Call prepare_call(Chain *chain, const char *signature, Value *value, bool may_poison) {
    Call call = {chain, value->type, 8u << chain_below(chain, 4), .may_poison = may_poison};
    Span letters = signature_parameters(signature);
    const char *carrier = strpbrk(letters.data, "TD");
    Type *parameters[INTRINSIC_MOST_PARAMETERS];
    for (size_t i = 0; i < letters.length; i++) {
        parameters[i] = type_of(&call, letters.data[i]);
        call.arguments[i] = letters.data + i == carrier ? chain_convert(chain, value, parameters[i])
                                                        : argument_for(&call, letters.data[i], parameters[i]);
    }
    call.signature = type_function(mutator_types(chain->mutator), result_type(&call, signature_results(signature)),
                                   parameters, (uint32_t)letters.length);
    return call;
}

/* The module may have declared the callee in the form of another version of LLVM. Then no call is made. */
static Value *finish_call(const Call *call, Value *callee, Value *value) {
    Function *function = as_function(callee);
    Type *result = call->signature->element;
    if (function && function->signature == call->signature)
        return build_call(&call->chain->at, function, call->arguments);
    return result->kind == TYPE_VOID ? value : constant_zero(call->chain->mutator->module, result);
}

static Value *call_intrinsic(Chain *chain, Intrinsic intrinsic, Value *value, bool may_poison) {
    Call call = prepare_call(chain, intrinsic_table[intrinsic].signature, value, may_poison);
    return finish_call(&call, declare_intrinsic(chain->mutator->module, intrinsic, call.signature), value);
}

Value *chain_intrinsic(Chain *chain, Intrinsic intrinsic, Value *value) {
    return call_intrinsic(chain, intrinsic, value, false);
}

/* Only in an intrinsic does a chain double a vector, and the result must still be one of its types. */
static bool can_call(Intrinsic intrinsic, Type *type) {
    bool can_double = type->count <= (type->scalable ? 8 : MOST_LANES / 2);
    return intrinsic_suits(intrinsic, type) && (can_double || !strchr(intrinsic_table[intrinsic].signature, 'D'));
}

/* By weight. INTRINSIC_NONE if the pool has nothing for the type. */
static Intrinsic draw_intrinsic(Chain *chain, IntrinsicPool pool, bool only_reductions, Type *type) {
    Intrinsic chosen = INTRINSIC_NONE;
    uint32_t total = 0;
    FOR_INTRINSICS (id) {
        const IntrinsicInfo *row = &intrinsic_table[id];
        if (!(row->pools & pool) || (only_reductions && row->kind != CALL_REDUCTION) || !can_call(id, type))
            continue;
        total += row->weight;
        if (chain_below(chain, total) < row->weight)
            chosen = id;
    }
    return chosen;
}

Value *chain_reduction(Chain *chain, Value *vector) {
    return chain_intrinsic(chain, draw_intrinsic(chain, POOL_BASIC, true, vector->type), vector);
}

/* Makes a value of the chain's type from whatever a call gave. */
static Value *absorb(Chain *chain, Value *value, Value *result) {
    Type *type = result->type;
    if (type->kind == TYPE_VOID)
        return value;
    if (type->kind == TYPE_STRUCT) {
        Value *first = chain_keep(chain, build_extract(&chain->at, result, 0));
        Value *second = absorb(chain, first, build_extract(&chain->at, result, 1));
        return chain_percent(chain, 50) ? second
                                        : build_select(&chain->at, chain_mask(chain, first->type), first, second);
    }
    chain_keep(chain, result);
    if (type != value->type && type_lane_bits(type) == 1 && type->count == value->type->count)
        return build_select(&chain->at, result, chain_operand(chain, value->type), value);
    return chain_convert(chain, result, value->type);
}

/* The basic pool sets no poison flag, so that most of its mutants keep a known answer. */
static Value *call_one_of(Chain *chain, IntrinsicPool pool, Value *value) {
    Intrinsic intrinsic = chain_is_modern(chain) ? draw_intrinsic(chain, pool, false, value->type) : INTRINSIC_NONE;
    return intrinsic ? absorb(chain, value, call_intrinsic(chain, intrinsic, value, pool != POOL_BASIC)) : NULL;
}

Value *step_basic_intrinsic(Chain *chain, Value *value) { return call_one_of(chain, POOL_BASIC, value); }
Value *step_rare_intrinsic(Chain *chain, Value *value) { return call_one_of(chain, POOL_RARE, value); }
Value *step_memory_intrinsic(Chain *chain, Value *value) { return call_one_of(chain, POOL_MEMORY, value); }

/* These are functions of the C library, but compilers expand them as they do intrinsics. */
static Value *compare_memory(Chain *chain, Value *value) {
    Span name = chain_percent(chain, 50) ? SPAN("memcmp") : SPAN("bcmp");
    Call call = prepare_call(chain, "A(PPy)", value, false);
    Value *callee = module_declare(chain->mutator->module, name, call.signature);
    return absorb(chain, value, finish_call(&call, callee, value));
}

Value *step_hint(Chain *chain, Value *value) {
    return value->type->kind != TYPE_VECTOR && chain_percent(chain, 10) ? compare_memory(chain, value)
                                                                        : call_one_of(chain, POOL_HINT, value);
}
