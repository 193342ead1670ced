#include "core/ir/intrinsics.h"

#include "core/base/pattern.h"

#include <assert.h>

/* The words of a row's `types`. A type must have one of its kinds of lane and one of its shapes, and keep to all of
 * its limits. */
enum {
    INTS = 1 << 0, /* of at least 2 bits */
    BOOLS = 1 << 1,
    FLOATS = 1 << 2,
    POINTERS = 1 << 3,
    NUMBERS = INTS | FLOATS,

    SCALAR = 1 << 4,
    FIXED = 1 << 5,
    SCALABLE = 1 << 6,
    VECTORS = FIXED | SCALABLE,
    UNSCALED = SCALAR | FIXED,
    SHAPES = SCALAR | VECTORS,

    C_WIDTHS = 1 << 7,   /* numbers of 8, 16, 32 or 64 bits */
    NARROW = 1 << 8,     /* at most 32 bits */
    BYTE_PAIRS = 1 << 9, /* a multiple of 16 bits; unlike the other limits, this is a rule of LLVM's */
};

#define SINCE(version) .since = (version)
#define MUTATE(pool, its_weight) .pools = POOL_##pool, .weight = (its_weight)
#define GEN(its_group) .group = GROUP_##its_group
#define STRICT(form) .strict = STRICT_##form
#define REPEATS_OP(op) .repeats = {OP_##op, INTRINSIC_NONE}
#define REPEATS_CALL(id) .repeats = {OP_CALL, INTRINSIC_##id}
#define STAYS_IN_ENTRY .stays_in_entry = true
#define PRECEDES_RETURN .precedes_return = true
#define DROPPABLE .droppable = true
#define HAD_ALIGNMENT .had_alignment = true
#define HAD_NO_SUFFIX .had_no_suffix = true

const IntrinsicInfo intrinsic_table[INTRINSIC_UNKNOWN + 1] = {
#define INTRINSIC(id, kind, name, suffixes, signature, types, ...)                                                     \
    [INTRINSIC_##id] = {SPAN_INIT(name), suffixes, signature, CALL_##kind, types, .support = SUPPORT_##__VA_ARGS__},
#include "core/ir/intrinsics.def"
};

/* True for "" and for suffixes such as ".v4i32.p0". A word without a digit (".inline") names another intrinsic. */
static bool only_type_suffixes(Span rest) {
    Span word;
    if (span_next_field(&rest, '.', &word) && word.length)
        return false;
    while (span_next_field(&rest, '.', &word)) {
        bool has_digit = false;
        for (size_t i = 0; i < word.length; i++)
            has_digit |= word.data[i] >= '0' && word.data[i] <= '9';
        if (!has_digit)
            return false;
    }
    return true;
}

static bool is_name_of(Span name, const IntrinsicInfo *row) {
    size_t length = row->name.length;
    if (length > name.length || name.data[0] != row->name.data[0] || memcmp(name.data, row->name.data, length) != 0)
        return false;
    Span rest = span_slice(name, length, name.length);
    return (row->suffixes[0] == '*' && span_starts_with(rest, ".")) || only_type_suffixes(rest);
}

Intrinsic intrinsic_after_prefix(Span name) {
    FOR_INTRINSICS (id)
        if (is_name_of(name, &intrinsic_table[id]))
            return id;
    return INTRINSIC_UNKNOWN;
}

Intrinsic intrinsic_named(Span name) {
    return span_starts_with(name, "llvm.") ? intrinsic_after_prefix(span_slice(name, strlen("llvm."), name.length))
                                           : INTRINSIC_NONE;
}

StrictForm op_strict_form(Op op) {
    if (op_table[op].class == CLASS_FLOAT_BINARY || op == OP_FPTRUNC || op == OP_SITOFP || op == OP_UITOFP)
        return STRICT_ROUNDS;
    return op == OP_FCMP || op == OP_FPEXT || op == OP_FPTOSI || op == OP_FPTOUI ? STRICT_EXACT : STRICT_NONE;
}

bool intrinsic_suits(Intrinsic intrinsic, Type *type) {
    const Type *scalar = type_scalar(type);
    uint32_t types = intrinsic_table[intrinsic].types, bits = type_lane_bits(type);
    uint32_t lanes = scalar->kind == TYPE_POINTER ? POINTERS
                     : type_is_int(scalar)        ? (bits == 1 ? BOOLS : INTS)
                     : bits                       ? FLOATS
                                                  : 0;
    uint32_t shape = type == scalar ? SCALAR : type->scalable ? SCALABLE : FIXED;
    bool has_c_width = lanes == POINTERS || (bits >= 8 && bits <= 64 && (bits & (bits - 1)) == 0);
    uint32_t broken_limits = (has_c_width ? 0 : C_WIDTHS) | (bits > 32 ? NARROW : 0) | (bits % 16 ? BYTE_PAIRS : 0);
    return types & lanes && types & shape && !(types & broken_limits);
}

bool intrinsic_is_scalable(Intrinsic intrinsic) { return intrinsic_table[intrinsic].types & SCALABLE; }

Span signature_results(const char *signature) { return span_before(span_of(signature), "("); }

static Span parameter_alternatives(const char *signature) {
    return span_between(strchr(signature, '(') + 1, strchr(signature, ')'));
}

Span signature_parameters(const char *signature) { return pattern_pick(NULL, parameter_alternatives(signature), '|'); }

Type *signature_letter_type(TypeTable *types, char letter, Type *type, uint32_t any_bits) {
    switch (letter) {
    case 'T': return type;
    case 'E': return type_scalar(type);
    case 'D':
        return type_shaped_like(types, type_scalar(type),
                                &(Type){.kind = TYPE_VECTOR, .count = 2 * type->count, .scalable = type->scalable});
    case 'P': return type_plain(types, TYPE_POINTER);
    case 'M': return type_shaped_like(types, type_int(types, 1), type);
    case 'W': return type_shaped_like(types, type_int(types, 32), type);
    case 'N': return type_shaped_like(types, type_int(types, any_bits), type);
    case 'Q': return type_shaped_like(types, type_plain(types, TYPE_POINTER), type);
    case 'I': return type_int(types, any_bits);
    case 'B': return type_int(types, 8);
    case 'b':
    case 'f': return type_int(types, 1);
    case 'L':
    case 'y':
    case 'z': return type_int(types, 64);
    default: assert(strchr("Alacsnkoir", letter)); return type_int(types, 32);
    }
}

/* The type that a function of this signature has at the letter's first place; NULL if the letter has none. */
static Type *type_at_letter(Span results, Span parameters, const Type *function, char letter) {
    const char *found = memchr(parameters.data, letter, parameters.length);
    if (found)
        return function->fields[found - parameters.data];
    found = memchr(results.data, letter, results.length);
    if (!found)
        return NULL;
    return results.length > 1 ? function->element->fields[found - results.data] : function->element;
}

static bool letters_match(TypeTable *types, Span letters, Type *const *actual, Type *type) {
    for (size_t i = 0; i < letters.length; i++) {
        const Type *scalar = type_scalar(actual[i]);
        uint32_t any_bits = type_is_int(scalar) ? scalar->bits : 1;
        if (letters.data[i] == 'P' ? actual[i]->kind != TYPE_POINTER
                                   : actual[i] != signature_letter_type(types, letters.data[i], type, any_bits))
            return false;
    }
    return true;
}

static bool works_on(const IntrinsicInfo *row, Type *type) {
    const Type *scalar = type_scalar(type);
    if (row->kind == CALL_FLOAT)
        return type_is_float(scalar);
    return type_is_int(scalar) && (row->kind != CALL_REDUCTION || type != scalar) &&
           !(row->types & BYTE_PAIRS && scalar->bits % 16);
}

static bool has_form(TypeTable *types, const IntrinsicInfo *row, Span parameters, const Type *function) {
    Span results = signature_results(row->signature);
    const Type *result = function->element;
    uint64_t result_count = result->kind == TYPE_STRUCT ? result->count : result->kind != TYPE_VOID;
    if (function->count != parameters.length || result_count != results.length ||
        (result->kind == TYPE_STRUCT) != (results.length > 1))
        return false;
    Type *type = type_at_letter(results, parameters, function, 'T');
    if (type && !works_on(row, type))
        return false;
    type = type ? type : type_int(types, 1); /* without a T, the letters that follow its shape are scalars */
    return letters_match(types, parameters, function->fields, type) &&
           letters_match(types, results, results.length > 1 ? result->fields : &function->element, type);
}

bool intrinsic_has_type(TypeTable *types, Intrinsic intrinsic, const Type *function) {
    const IntrinsicInfo *row = &intrinsic_table[intrinsic];
    for (Span rest = parameter_alternatives(row->signature), parameters; pattern_next(&rest, '|', &parameters);)
        if (has_form(types, row, parameters, function))
            return true;
    return false;
}

void intrinsic_write_name(Buffer *name, Intrinsic intrinsic, const Type *function) {
    const IntrinsicInfo *row = &intrinsic_table[intrinsic];
    Span results = signature_results(row->signature), parameters = signature_parameters(row->signature);
    buffer_puts(name, "llvm.");
    buffer_append(name, row->name);
    for (const char *letter = row->suffixes; *letter; letter++) {
        Type *type = type_at_letter(results, parameters, function, *letter);
        assert(type);
        intrinsic_write_suffix(name, type);
    }
}

bool intrinsic_has_suffix(Type *type) {
    const Type *scalar = type_scalar(type);
    return type_is_int(scalar) || type_is_float(scalar) || type_long_float_bits(scalar) ||
           (scalar->kind == TYPE_POINTER && scalar->address_space == 0);
}

void intrinsic_write_suffix(Buffer *name, Type *type) {
    const Type *scalar = type_scalar(type);
    buffer_putc(name, '.');
    if (type != scalar) {
        buffer_puts(name, type->scalable ? "nxv" : "v");
        buffer_unsigned(name, type->count);
    }
    bool is_pointer = scalar->kind == TYPE_POINTER;
    buffer_puts(name, is_pointer ? "p" : type_is_int(scalar) ? "i" : scalar->kind == TYPE_BFLOAT ? "bf" : "f");
    buffer_unsigned(name, is_pointer ? 0 : type_lane_bits(type));
}
