/* The intrinsics and library functions whose meaning is known, and the handler of each. */
#include "core/interpreter/exact/state.h"

/* A guard may fail sooner than it says, and what follows is not in the module. */
static bool run_guard(Program *program, const Action *action, Cell *registers) {
    return exact_require_known(program, &registers[action->a], "a guard on") &&
           (registers[action->a].bits || exact_unknown(program, "a guard fails"));
}

/* is.constant and objectsize, which give whatever the compiler has found out. A target's compiler has found nothing. */
static bool run_query(Program *program, const Action *action, Cell *registers) {
    Wide all = wide_mask(action->operation.result_bits);
    registers[action->to] = program->is_target ? cell_known(action->count > 1 && !registers[action->b].bits ? all : 0)
                                               : cell_partly_known(0, all, 0);
    return true;
}

typedef struct {
    Handler *handler;
    uint8_t operands; /* at least */
    bool has_result;
    Op repeats; /* for a reduction, with the intrinsic if it is OP_CALL */
    Intrinsic intrinsic;
} Meaning;

#define LANEWISE(count)                                                                                                \
    { run_lanewise, count, .has_result = true }
#define VALUE(handler, count)                                                                                          \
    { handler, count, .has_result = true }
#define EFFECT(handler, count)                                                                                         \
    { handler, count, .has_result = false }
#define REDUCES(count, op, id)                                                                                         \
    { run_reduction, count, true, OP_##op, INTRINSIC_##id }

/* Those that the every-target mode runs lane by lane, and its reductions, need no row. */
static const Meaning meanings[INTRINSIC_UNKNOWN + 1] = {
    [INTRINSIC_SQRT] = LANEWISE(1),
    [INTRINSIC_RINT] = LANEWISE(1),
    [INTRINSIC_NEARBYINT] = LANEWISE(1),
    [INTRINSIC_FLOOR] = LANEWISE(1),
    [INTRINSIC_CEIL] = LANEWISE(1),
    [INTRINSIC_TRUNC] = LANEWISE(1),
    [INTRINSIC_ROUND] = LANEWISE(1),
    [INTRINSIC_ROUNDEVEN] = LANEWISE(1),
    [INTRINSIC_FMA] = LANEWISE(3),
    [INTRINSIC_FMULADD] = LANEWISE(3),
    [INTRINSIC_MINNUM] = LANEWISE(2),
    [INTRINSIC_MAXNUM] = LANEWISE(2),
    [INTRINSIC_MINIMUM] = LANEWISE(2),
    [INTRINSIC_MAXIMUM] = LANEWISE(2),
    [INTRINSIC_MINIMUMNUM] = LANEWISE(2),
    [INTRINSIC_MAXIMUMNUM] = LANEWISE(2),
    [INTRINSIC_POW] = LANEWISE(2),
    [INTRINSIC_ATAN2] = LANEWISE(2),
    [INTRINSIC_SIN] = LANEWISE(1),
    [INTRINSIC_COS] = LANEWISE(1),
    [INTRINSIC_TAN] = LANEWISE(1),
    [INTRINSIC_EXP] = LANEWISE(1),
    [INTRINSIC_EXP2] = LANEWISE(1),
    [INTRINSIC_LOG] = LANEWISE(1),
    [INTRINSIC_LOG2] = LANEWISE(1),
    [INTRINSIC_LOG10] = LANEWISE(1),
    [INTRINSIC_CANONICALIZE] = LANEWISE(1),
    [INTRINSIC_POWI] = LANEWISE(2),
    [INTRINSIC_LDEXP] = LANEWISE(2),
    [INTRINSIC_IS_FPCLASS] = LANEWISE(2),

    [INTRINSIC_REDUCE_FADD] = REDUCES(2, FADD, NONE),
    [INTRINSIC_REDUCE_FMUL] = REDUCES(2, FMUL, NONE),
    [INTRINSIC_REDUCE_FMIN] = REDUCES(1, CALL, MINNUM),
    [INTRINSIC_REDUCE_FMAX] = REDUCES(1, CALL, MAXNUM),
    [INTRINSIC_REDUCE_FMINIMUM] = REDUCES(1, CALL, MINIMUM),
    [INTRINSIC_REDUCE_FMAXIMUM] = REDUCES(1, CALL, MAXIMUM),
    [INTRINSIC_VP_REDUCE_ADD] = REDUCES(4, ADD, NONE),
    [INTRINSIC_VP_REDUCE_AND] = REDUCES(4, AND, NONE),
    [INTRINSIC_VP_REDUCE_OR] = REDUCES(4, OR, NONE),
    [INTRINSIC_VP_REDUCE_XOR] = REDUCES(4, XOR, NONE),
    [INTRINSIC_VP_REDUCE_SMIN] = REDUCES(4, CALL, SMIN),
    [INTRINSIC_VP_REDUCE_UMAX] = REDUCES(4, CALL, UMAX),
    [INTRINSIC_VECTOR_PARTIAL_REDUCE_ADD] = {run_partial_reduction, 2, true, OP_ADD, INTRINSIC_NONE},

    [INTRINSIC_VECTOR_REVERSE] = VALUE(run_rearrange, 1),
    [INTRINSIC_VP_REVERSE] = VALUE(run_rearrange, 3),
    [INTRINSIC_VECTOR_SPLICE] = VALUE(run_rearrange, 3),
    [INTRINSIC_VECTOR_INTERLEAVE2] = VALUE(run_rearrange, 2),
    [INTRINSIC_VECTOR_DEINTERLEAVE2] = VALUE(run_rearrange, 1),
    [INTRINSIC_VECTOR_INSERT] = VALUE(run_rearrange, 3),
    [INTRINSIC_VECTOR_EXTRACT] = VALUE(run_rearrange, 2),
    [INTRINSIC_STEPVECTOR] = VALUE(run_lane_numbers, 0),
    [INTRINSIC_OLD_STEPVECTOR] = VALUE(run_lane_numbers, 0),
    [INTRINSIC_VSCALE] = VALUE(run_lane_numbers, 0),
    [INTRINSIC_GET_ACTIVE_LANE_MASK] = VALUE(run_lane_mask, 2),
    [INTRINSIC_GET_VECTOR_LENGTH] = VALUE(run_vector_length, 3),
    [INTRINSIC_CTTZ_ELTS] = VALUE(run_count_lanes, 2),
    [INTRINSIC_EXTRACT_LAST_ACTIVE] = VALUE(run_last_active, 3),
    [INTRINSIC_VP_MERGE] = VALUE(run_predicated_merge, 4),

    [INTRINSIC_MASKED_LOAD] = VALUE(run_masked_access, 3),
    [INTRINSIC_MASKED_GATHER] = VALUE(run_masked_access, 3),
    [INTRINSIC_MASKED_EXPANDLOAD] = VALUE(run_masked_access, 3),
    [INTRINSIC_VP_LOAD] = VALUE(run_masked_access, 3),
    [INTRINSIC_VP_GATHER] = VALUE(run_masked_access, 3),
    [INTRINSIC_MASKED_STORE] = EFFECT(run_masked_access, 3),
    [INTRINSIC_MASKED_SCATTER] = EFFECT(run_masked_access, 3),
    [INTRINSIC_MASKED_COMPRESSSTORE] = EFFECT(run_masked_access, 3),
    [INTRINSIC_VP_STORE] = EFFECT(run_masked_access, 4),
    [INTRINSIC_VP_SCATTER] = EFFECT(run_masked_access, 4),
    [INTRINSIC_MEMCPY] = EFFECT(run_memory_intrinsic, 4),
    [INTRINSIC_MEMMOVE] = EFFECT(run_memory_intrinsic, 4),
    [INTRINSIC_MEMSET] = EFFECT(run_memory_intrinsic, 4),
    [INTRINSIC_MEMCPY_INLINE] = EFFECT(run_memory_intrinsic, 4),
    [INTRINSIC_MEMSET_INLINE] = EFFECT(run_memory_intrinsic, 4),
    [INTRINSIC_LIFETIME_START] = EFFECT(run_lifetime, 1),
    [INTRINSIC_LIFETIME_END] = EFFECT(run_lifetime, 1),
    [INTRINSIC_PTRMASK] = VALUE(run_pointer_mask, 2),

    [INTRINSIC_ASSUME] = EFFECT(run_assume, 1),
    [INTRINSIC_GUARD] = EFFECT(run_guard, 1),
    [INTRINSIC_NOALIAS_SCOPE_DECL] = EFFECT(run_scope_declaration, 0),
    [INTRINSIC_TRAP] = EFFECT(run_abort, 0),
    [INTRINSIC_UBSANTRAP] = EFFECT(run_abort, 0),
    [INTRINSIC_IS_CONSTANT] = VALUE(run_query, 1),
    [INTRINSIC_OBJECTSIZE] = VALUE(run_query, 2),
    [INTRINSIC_EXPECT] = VALUE(run_identity, 1),
    [INTRINSIC_EXPECT_WITH_PROBABILITY] = VALUE(run_identity, 1),
    [INTRINSIC_SSA_COPY] = VALUE(run_identity, 1),
    [INTRINSIC_THREADLOCAL_ADDRESS] = VALUE(run_identity, 1),
    [INTRINSIC_LAUNDER_INVARIANT_GROUP] = VALUE(run_identity, 1),
    [INTRINSIC_DONOTHING] = EFFECT(run_nothing, 0),
    [INTRINSIC_SIDEEFFECT] = EFFECT(run_nothing, 0),
    [INTRINSIC_PSEUDOPROBE] = EFFECT(run_nothing, 0),
    [INTRINSIC_PREFETCH] = EFFECT(run_nothing, 0),
    [INTRINSIC_STACKSAVE] = VALUE(run_nothing, 0),
    [INTRINSIC_STACKRESTORE] = EFFECT(run_nothing, 0),
};

static Meaning meaning_of(Intrinsic id) {
    const IntrinsicInfo *row = &intrinsic_table[id];
    if (meanings[id].handler || row->kind == CALL_UNMODELLED)
        return meanings[id];
    if (row->kind == CALL_REDUCTION)
        return (Meaning){run_reduction, 1, true, row->repeats.op, row->repeats.intrinsic};
    return (Meaning)LANEWISE((uint8_t)signature_parameters(row->signature).length);
}

static Handler *adopt(Intrinsic id, Action *action) {
    Meaning meaning = meaning_of(id);
    bool fits = action->count >= meaning.operands && meaning.has_result == (action->type->leaf_count > 0) &&
                (id != INTRINSIC_NOALIAS_SCOPE_DECL || action->count);
    for (uint32_t i = 0; meaning.operands && i < action->count; i++)
        fits &= action_lanes(action, i) > 0;
    action->operation.op = (uint8_t)(meaning.repeats ? meaning.repeats : OP_CALL);
    action->operation.intrinsic = (uint16_t)(meaning.repeats ? meaning.intrinsic : id);
    return fits ? meaning.handler : NULL;
}

/* A signature has a letter for the result and for each parameter: void, integer, pointer or float. */
static const struct {
    const char *names, *signature;
    Handler *handler;
    Intrinsic like;
} routines[] = {
    {" malloc ", "pi", run_malloc, 0},
    {" calloc ", "pii", run_malloc, 0},
    {" realloc ", "ppi", run_malloc, 0},
    {" free ", "vp", run_free, 0},
    {" memcpy ", "pppi", run_memory_routine, INTRINSIC_MEMCPY},
    {" memmove ", "pppi", run_memory_routine, INTRINSIC_MEMMOVE},
    {" memset ", "ppii", run_memory_routine, INTRINSIC_MEMSET},
    {" memcmp bcmp ", "ippi", run_compare_memory, 0},
    {" strcmp ", "ipp", run_compare_memory, 0},
    {" strlen ", "ip", run_strlen, 0},
    {" abs labs llabs ", "ii", run_abs, INTRINSIC_ABS},
    {" ffs ffsl ffsll ", "ii", run_ffs, 0},
    {" exit ", "vi", run_exit, 0},
    {" abort ", "v", run_abort, 0},
    {" __assert_fail ", "vppip", run_abort, 0},
    {" printf ", "ip", run_printf, 0},
    {" puts ", "ip", run_puts, 0},
    {" putchar ", "ii", run_putchar, 0},
    {" fmin fminf ", "fff", run_math, INTRINSIC_MINNUM},
    {" fmax fmaxf ", "fff", run_math, INTRINSIC_MAXNUM},
};

static bool has_signature(const Function *function, const char *letters) {
    const Type *signature = function->signature;
    for (uint32_t i = 0; i <= signature->count; i++) {
        const Type *type = i ? signature->fields[i - 1] : signature->element;
        int letter = type_is_int(type) && type->bits >= 16 && type->bits <= 64 ? 'i'
                     : type_is_float(type)                                     ? 'f'
                     : type->kind == TYPE_POINTER                              ? 'p'
                     : type->kind == TYPE_VOID                                 ? 'v'
                                                                               : '?';
        if (*letters++ != letter)
            return false;
    }
    return !*letters && signature->variadic == span_is(function->value.name, "printf");
}

/* sqrt, powf and their like are the intrinsics of the same names. What they do to errno is not observed. */
static Handler *find_math(const Function *callee, Action *action) {
    Span name = callee->value.name;
    bool is_narrow = callee->signature->element->kind == TYPE_FLOAT;
    Span stem = span_slice(name, 0, name.length - is_narrow);
    if ((is_narrow ? !span_ends_with(name, "f") : callee->signature->element->kind != TYPE_DOUBLE) ||
        !span_is_listed(stem,
                        " sqrt rint nearbyint floor ceil trunc round roundeven fabs copysign fma pow atan2 sin cos"
                        " tan exp exp2 log log2 log10 "))
        return NULL;
    Intrinsic id = intrinsic_after_prefix(stem);
    return has_signature(callee, &"ffff"[3 - meaning_of(id).operands]) && adopt(id, action) ? run_math : NULL;
}

Handler *exact_find_builtin(const Function *callee, Action *action) {
    if (span_starts_with(callee->value.name, "llvm.x86."))
        return exact_find_x86(callee, action);
    if (callee->intrinsic)
        return adopt(callee->intrinsic, action);
    if (callee->frozen || callee->signature != action->instruction->access_type || !callee->value.name.length)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(routines); i++)
        if (span_is_listed(callee->value.name, routines[i].names) && has_signature(callee, routines[i].signature)) {
            action->operation.intrinsic = (uint16_t)routines[i].like;
            return routines[i].handler;
        }
    return find_math(callee, action);
}
