/* Steps that call an intrinsic, from tables of those that LLVM's language reference defines for every target.
 *
 * A name may hold alternatives, as "[a|b]"; one that starts with @ is the C library's. A signature is the result, a
 * space, and the parameters, as letters that stand for types related to that of the chain's value:
 *
 *   T the type   E a lane of it   D twice the lanes   P a pointer   B, A, L an i8, i32, i64   V void
 *   M, W, N, Q   as many lanes of i1, of i32, of an integer of any width, of pointers
 *   O {T, M}     X {T, W}         Y {T, T}
 *
 * These are constants:  0 false   b any i1   a an alignment   c a set of float classes   s a scale   n a lane   z 0
 *                       as i32s: o 0   i 1   r 0 or 1   k a size     as an i64: K a size
 * and `l` is a number of lanes that is at most the vector's. */
#include "core/base/pattern.h"
#include "core/ir/intrinsic_name.h"
#include "mutate/valid/compute/chain.h"

#include <ctype.h>

enum { MOST_PARAMETERS = 5 };

enum {
    INTS = 1 << 0, /* of at least 2 bits */
    BOOLS = 1 << 1,
    FLOATS = 1 << 2,
    POINTERS = 1 << 3,
    SCALAR = 1 << 4,
    FIXED = 1 << 5,
    SCALABLE = 1 << 6,
    WHOLE_BYTES = 1 << 7, /* of 8, 16, 32 or 64 bits */
    NARROW = 1 << 8,      /* of at most 32 bits */
    NUMBERS = INTS | FLOATS,
    VECTORS = FIXED | SCALABLE,
    UNSCALED = SCALAR | FIXED,
    SHAPES = SCALAR | VECTORS,
};

typedef struct {
    const char *name, *signature;
    unsigned takes;
} Row;

static const Row common_rows[] = {
    {"[smin|smax|umin|umax].T", "T TT", INTS | BOOLS | SHAPES},
    {"[sadd|uadd|ssub|usub].sat.T", "T TT", INTS | BOOLS | SHAPES},
    {"[sadd|uadd|ssub|usub].with.overflow.T", "O TT", INTS | SHAPES},
    {"[smul|umul].with.overflow.T", "O TT", INTS | SHAPES | WHOLE_BYTES},
    {"[ctpop|bitreverse].T", "T T", INTS | SHAPES},
    {"[abs|ctlz|cttz].T", "T T0", INTS | SHAPES},
    {"[fshl|fshr].T", "T TTT", INTS | SHAPES | WHOLE_BYTES},
    {"[scmp|ucmp].W.T", "W TT", INTS | SHAPES},
    {"vector.reduce.[add|and|or|xor|smin|smax|umin|umax].T", "E T", INTS | BOOLS | VECTORS},
    {"vector.reduce.mul.T", "E T", INTS | FIXED},
    {"fabs.T", "T T", FLOATS | SHAPES},
    {"copysign.T", "T TT", FLOATS | SHAPES},
    {"[fptosi|fptoui].sat.N.T", "N T", FLOATS | SHAPES},
};

static const Row rare_rows[] = {
    {"[sshl|ushl].sat.T", "T TT", INTS | UNSCALED},
    {"[smul|umul].[fix|fix.sat].T", "T TTs", INTS | UNSCALED | WHOLE_BYTES},
    {"[sdiv|udiv].[fix|fix.sat].T", "T TTs", INTS | UNSCALED | NARROW},
    {"clmul.T", "T TT", INTS | UNSCALED | WHOLE_BYTES},
    {"[abs|ctlz|cttz].T", "T Tb", INTS | SHAPES},
    {"[sqrt|floor|ceil|trunc].T", "T T", FLOATS | SHAPES},
    {"[rint|nearbyint|round|roundeven].T", "T T", FLOATS | SHAPES},
    {"[fma|fmuladd].T", "T TTT", FLOATS | SHAPES},
    {"[minnum|maxnum|minimum|maximum].T", "T TT", FLOATS | SHAPES},
    {"[minimumnum|maximumnum|pow|atan2].T", "T TT", FLOATS | UNSCALED},
    {"[sin|cos|tan|exp|exp2|log|log2|log10|canonicalize].T", "T T", FLOATS | UNSCALED},
    {"powi.T.A", "T TA", FLOATS | UNSCALED},
    {"ldexp.T.W", "T TW", FLOATS | UNSCALED},
    {"frexp.T.W", "X T", FLOATS | UNSCALED},
    {"[sincos|modf].T", "Y T", FLOATS | UNSCALED},
    {"[llrint|llround].L.T", "L T", FLOATS | SCALAR},
    {"[lrint|lround].W.T", "W T", FLOATS | UNSCALED},
    {"is.fpclass.T", "M Tc", FLOATS | SHAPES},
    {"vector.reduce.fadd.T", "E ET", FLOATS | VECTORS},
    {"vector.reduce.fmul.T", "E ET", FLOATS | FIXED},
    {"vector.reduce.[fmin|fmax|fminimum|fmaximum].T", "E T", FLOATS | FIXED},
    {"vector.reverse.T", "T T", NUMBERS | BOOLS | POINTERS | VECTORS},
    {"vector.splice.T", "T TTn", NUMBERS | BOOLS | VECTORS},
    {"vector.interleave2.D", "D TT", NUMBERS | VECTORS},
    {"vector.deinterleave2.D", "Y D", NUMBERS | VECTORS},
    {"vector.insert.D.T", "D DTz", NUMBERS | VECTORS},
    {"vector.extract.T.D", "T Dz", NUMBERS | VECTORS},
    {"get.active.lane.mask.M.A", "M AA", NUMBERS | VECTORS},
    {"experimental.cttz.elts.A.M", "A Mb", NUMBERS | VECTORS},
    {"experimental.vector.compress.T", "T TMT", NUMBERS | FIXED | WHOLE_BYTES},
    {"experimental.vector.extract.last.active.T", "E TME", NUMBERS | SCALABLE},
    {"vector.partial.reduce.add.T.D", "T TD", INTS | SCALABLE},
    {"vp.[add|sub|mul|and|or|xor|shl|lshr|ashr|udiv|srem|smin|umax].T", "T TTMl", INTS | VECTORS | WHOLE_BYTES},
    {"vp.[fadd|fsub|fmul|fdiv].T", "T TTMl", FLOATS | VECTORS},
    {"vp.reduce.[add|and|or|xor|smin|umax].T", "E ETMl", INTS | VECTORS | WHOLE_BYTES},
};

static const Row memory_rows[] = {
    {"masked.load.T.P", "T PaMT", NUMBERS | VECTORS | WHOLE_BYTES},
    {"masked.store.T.P", "V TPaM", NUMBERS | VECTORS | WHOLE_BYTES},
    {"masked.gather.T.Q", "T QaMT", NUMBERS | VECTORS | WHOLE_BYTES},
    {"masked.scatter.T.Q", "V TQaM", NUMBERS | VECTORS | WHOLE_BYTES},
    {"masked.load.T.P", "T PaMT", POINTERS | FIXED},
    {"masked.expandload.T", "T PMT", NUMBERS | FIXED | WHOLE_BYTES},
    {"masked.compressstore.T", "V TPM", NUMBERS | FIXED | WHOLE_BYTES},
    {"vp.load.T.P", "T PMl", NUMBERS | VECTORS | WHOLE_BYTES},
    {"vp.store.T.P", "V TPMl", NUMBERS | VECTORS | WHOLE_BYTES},
    {"[memcpy|memmove].P.P.A", "V PPAb", NUMBERS | POINTERS | SCALAR},
    {"memset.P.A", "V PBAb", NUMBERS | POINTERS | SCALAR},
    {"memcpy.inline.P.P.A", "V PPkb", NUMBERS | POINTERS | SCALAR},
    {"memset.inline.P.A", "V PBkb", NUMBERS | POINTERS | SCALAR},
};

/* What C's built-in functions become. */
static const Row hint_rows[] = {
    {"@[memcmp|bcmp]", "A PPK", NUMBERS | POINTERS | SCALAR},
    {"expect.T", "T TT", INTS | BOOLS | SCALAR},
    {"assume", "V M", NUMBERS | POINTERS | SCALAR},
    {"is.constant.T", "M T", NUMBERS | POINTERS | SCALAR},
    {"objectsize.L.P", "L Pbbb", NUMBERS | POINTERS | SCALAR},
    {"prefetch.P", "V Prri", NUMBERS | POINTERS | SHAPES},
    {"launder.invariant.group.P", "P P", NUMBERS | POINTERS | SCALAR},
    {"frameaddress.P", "P o", NUMBERS | POINTERS | SCALAR},
    {"returnaddress", "P o", NUMBERS | POINTERS | SCALAR},
    {"readcyclecounter", "L ", INTS | SCALAR},
    {"debugtrap", "V ", NUMBERS | POINTERS | SCALAR},
};

typedef struct {
    Chain *chain;
    Type *type;
    uint32_t any_width;
} Call;

static Type *pair_of(const Call *call, Type *second) {
    return type_struct(mutator_types(call->chain->mutator), (Type *[]){call->type, second}, 2);
}

static Type *type_of(const Call *call, char letter) {
    Chain *chain = call->chain;
    switch (letter) {
    case 'T': return call->type;
    case 'E': return type_scalar(call->type);
    case 'D': return chain_with_lanes(chain, call->type, 2 * call->type->count);
    case 'P': return chain_pointer_type(chain);
    case 'V': return type_plain(mutator_types(chain->mutator), TYPE_VOID);
    case 'M': return chain_shaped_like(chain, chain_int(chain, 1), call->type);
    case 'W': return chain_shaped_like(chain, chain_int(chain, 32), call->type);
    case 'N': return chain_shaped_like(chain, chain_int(chain, call->any_width), call->type);
    case 'Q': return chain_shaped_like(chain, chain_pointer_type(chain), call->type);
    case 'O': return pair_of(call, type_of(call, 'M'));
    case 'X': return pair_of(call, type_of(call, 'W'));
    case 'Y': return pair_of(call, call->type);
    case 'B': return chain_int(chain, 8);
    case 'L':
    case 'K':
    case 'z': return chain_int(chain, 64);
    case '0':
    case 'b': return chain_int(chain, 1);
    default: return chain_int(chain, 32);
    }
}

static Value *argument_for(const Call *call, char letter) {
    Chain *chain = call->chain;
    Type *type = type_of(call, letter);
    uint32_t lanes = (uint32_t)call->type->count;
    switch (letter) {
    case 'P': return chain_address(chain, NULL);
    case 'Q': return chain_address(chain, call->type);
    case 'M': return chain_percent(chain, 80) ? chain_mask(chain, call->type) : chain_operand(chain, type);
    case 'A':
        return chain_percent(chain, 50) ? chain_operand(chain, type)
                                        : chain_number(chain, type, choice_skewed(chain->choice, 1, 300));
    case 'l': return build_binary_int(&chain->at, OP_UREM, chain_operand(chain, type), lanes + 1);
    case '0':
    case 'o':
    case 'z': return chain_number(chain, type, 0);
    case 'i': return chain_number(chain, type, 1);
    case 'K':
    case 'k': return chain_number(chain, type, choice_skewed(chain->choice, 0, 200));
    case 'r':
    case 'b': return chain_number(chain, type, chain_percent(chain, 40));
    case 'a': return chain_number(chain, type, 1 << chain_below(chain, 5));
    case 'c': return chain_number(chain, type, chain_below(chain, 1024));
    case 's': return chain_number(chain, type, chain_below(chain, lane_bits(call->type)));
    case 'n': return chain_number(chain, type, chain_below(chain, lanes));
    default: return chain_operand(chain, type);
    }
}

static Span full_name(const Call *call, const char *pattern) {
    Buffer name = {0}, chosen = {0};
    buffer_puts(&name, *pattern == '@' ? "" : "llvm.");
    pattern_resolve(call->chain->choice, span_of(pattern + (*pattern == '@')), &chosen);
    for (const char *at = buffer_string(&chosen); *at; at++) {
        if (*at == '.' && isupper((unsigned char)at[1]))
            intrinsic_write_suffix(&name, type_of(call, *++at));
        else
            buffer_putc(&name, *at);
    }
    buffer_free(&chosen);
    return buffer_take(call->chain->mutator->module->arena, &name);
}

Value *chain_intrinsic(Chain *chain, const char *name, const char *signature, Value *value) {
    Module *module = chain->mutator->module;
    Call call = {chain, value->type, 8u << chain_below(chain, 4)};
    const char *letters = signature + 2, *carrier = strpbrk(letters, "TD");
    uint32_t count = (uint32_t)strlen(letters);
    Value *arguments[MOST_PARAMETERS];
    Type *parameters[MOST_PARAMETERS];
    for (uint32_t i = 0; i < count; i++) {
        parameters[i] = type_of(&call, letters[i]);
        arguments[i] =
            letters + i == carrier ? chain_convert(chain, value, parameters[i]) : argument_for(&call, letters[i]);
    }
    Type *type = type_function(&module->types, type_of(&call, signature[0]), parameters, count);
    Span spelt = full_name(&call, name);
    Value *known = module_find(module, spelt);
    Function *callee = known ? as_function(known) : module_add_function(module, spelt, type);
    if (!callee || callee->signature != type) /* the module has it in the form of another version of LLVM */
        return type->element->kind == TYPE_VOID ? value : constant_zero(module, type->element);
    return build_call(&chain->at, callee, arguments);
}

static bool row_takes(const Row *row, Type *type) {
    uint32_t bits = lane_bits(type);
    unsigned lanes = lanes_are_floats(type) ? FLOATS : !bits ? POINTERS : bits == 1 ? BOOLS : INTS;
    unsigned shape = type->kind != TYPE_VECTOR ? SCALAR : type->scalable ? SCALABLE : FIXED;
    bool whole_bytes = bits >= 8 && bits <= 64 && (bits & (bits - 1)) == 0;
    return row->takes & lanes && row->takes & shape && (whole_bytes || !(row->takes & WHOLE_BYTES)) &&
           (bits <= 32 || !(row->takes & NARROW)) &&
           (type->count <= (type->scalable ? 8 : MOST_LANES / 2) || !strchr(row->name, 'D'));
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
    if (type != value->type && lane_bits(type) == 1 && type->count == value->type->count)
        return build_select(&chain->at, result, chain_operand(chain, value->type), value);
    return chain_convert(chain, result, value->type);
}

static Value *call_one_of(Chain *chain, const Row *rows, size_t count, Value *value) {
    const Row *chosen = NULL;
    for (uint32_t i = 0, seen = 0; i < count; i++)
        if (row_takes(&rows[i], value->type) && chain_below(chain, ++seen) == 0)
            chosen = &rows[i];
    return chosen ? absorb(chain, value, chain_intrinsic(chain, chosen->name, chosen->signature, value)) : NULL;
}

Value *step_common_intrinsic(Chain *chain, Value *value) {
    uint32_t bits = lane_bits(value->type);
    if (lanes_are_ints(value->type) && bits % 16 == 0 && chain_percent(chain, 10))
        return chain_intrinsic(chain, "bswap.T", "T T", value);
    return call_one_of(chain, common_rows, COUNT_OF(common_rows), value);
}

Value *step_rare_intrinsic(Chain *chain, Value *value) {
    return call_one_of(chain, rare_rows, COUNT_OF(rare_rows), value);
}

Value *step_memory_intrinsic(Chain *chain, Value *value) {
    return call_one_of(chain, memory_rows, COUNT_OF(memory_rows), value);
}

Value *step_hint(Chain *chain, Value *value) { return call_one_of(chain, hint_rows, COUNT_OF(hint_rows), value); }
