#include "core/emit/profile.h"

#include "core/interpreter/portable/interpreter.h"

/* The roots of a pointer are what it may have been computed from: a bit for each of the first pointer parameters, and
 * one for everything else. */
enum { ROOT_OTHER = 1 << 30, ROOTS_ALL = 2 * (ROOT_OTHER - 1) + 1 };

/* Past these a function gets no `restrict`, so that the work stays linear. */
enum { MOST_SWEEPS = 6, MOST_CALLEES = 8 };

/* An object that a function accessed, and the roots of the pointers through which it did. */
typedef struct {
    const Value *object;
    uint32_t roots;
} Touch;

typedef struct {
    uint32_t doubted; /* flags */
    uint32_t roots;
    bool mistyped;
    /* Of a load's or store's last run, since the next mostly meets the same object. */
    const Value *object;
    const Type *element;
} ValueProfile;

typedef struct {
    ValueProfile *values;
    Map touched; /* by object */
    VECTOR(Touch *) touches;
    uint32_t restricted; /* roots */
} FunctionProfile;

struct Profile {
    Layouts *layouts;
    SlotFilter *keeps_type;
    void *context;
    FunctionProfile *functions;
    uint64_t steps;
};

const Type *typed_element(const TypeLayout *layout) {
    if (type_is_leaf(layout->type))
        return type_is_c_scalar(layout->type) ? layout->type : NULL;
    bool is_dense = layout->element && layout->size.wide == layout->stored.wide && layout->size.wide;
    return is_dense ? typed_element(layout->element) : NULL;
}

bool typed_as_struct(Layouts *layouts, const TypeLayout *layout) {
    if (typed_element(layout) || !layout->leaf_count || layout->leaf_count > TYPED_MOST_MEMBERS || !layout->storable)
        return false;
    const Member *leaves = layout_leaves(layouts, layout);
    for (uint32_t i = 0; i < layout->leaf_count; i++)
        if (!type_is_c_scalar(leaves[i].layout->type) || leaves[i].offset.wide % leaves[i].layout->size.wide)
            return false;
    return true;
}

static FunctionProfile *profile_of(const Profile *profile, const Function *function) {
    return &profile->functions[function->value.id];
}

static ValueProfile *facts_of(const Profile *profile, const Instruction *instruction) {
    return &profile_of(profile, instruction->block->function)->values[instruction->value.id];
}

static uint32_t roots_of(const FunctionProfile *function, const Value *pointer) {
    return value_is_local(pointer) ? function->values[pointer->id].roots : ROOT_OTHER;
}

static uint32_t derive_roots(const FunctionProfile *function, const Instruction *instruction) {
    Op op = instruction->op;
    if (op != OP_PHI && op != OP_SELECT && op != OP_GETELEMENTPTR && op != OP_FREEZE)
        return op == OP_ALLOCA ? ROOT_OTHER : ROOTS_ALL;
    uint32_t roots = 0;
    for (uint32_t i = 0; i < instruction->operands.count; i++)
        if (instruction_operand(instruction, i)->type->kind == TYPE_POINTER)
            roots |= roots_of(function, instruction_operand(instruction, i));
    return roots;
}

/* False if they do not settle. */
static bool find_roots(FunctionProfile *function, const Function *source) {
    uint32_t next = 1;
    for (uint32_t i = 0; i < source->arguments.count; i++)
        if (source->arguments.items[i]->type->kind == TYPE_POINTER) {
            function->values[source->arguments.items[i]->id].roots = next;
            next = next < ROOT_OTHER ? 2 * next : next;
        }
    bool changed = next > 1;
    for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
        changed = false;
        FOR_BLOCKS (block, source)
            FOR_INSTRUCTIONS (each, block) {
                uint32_t roots = each->value.type->kind == TYPE_POINTER ? derive_roots(function, each) : 0;
                changed |= roots != function->values[each->value.id].roots;
                function->values[each->value.id].roots = roots;
            }
    }
    return !changed;
}

static void observe_doubt(void *context, const Instruction *instruction, uint32_t flags) {
    facts_of(context, instruction)->doubted |= flags;
}

static Span key_of(const Value *const *object) { return (Span){(const char *)object, sizeof *object}; }

static void note_touch(Profile *profile, const Instruction *access, const Value *object) {
    Arena *arena = profile->layouts->arena;
    FunctionProfile *function = profile_of(profile, access->block->function);
    Touch *touch = map_get(&function->touched, key_of(&object));
    if (!touch) {
        touch = ARENA_NEW(arena, Touch);
        touch->object = object;
        *map_slot(arena, &function->touched, key_of(&touch->object)) = touch;
        VECTOR_PUSH(arena, function->touches, touch);
    }
    touch->roots |= roots_of(function, VECTOR_LAST(access->operands));
}

/* NULL for a slot that has no type in the output. */
static const TypeLayout *declared_layout(const Profile *profile, const Value *object) {
    if (as_global(object))
        return layout_of(profile->layouts, as_global(object)->content_type);
    const Instruction *alloca = as_instruction(object);
    return profile->keeps_type(profile->context, alloca) ? layout_of(profile->layouts, alloca->access_type) : NULL;
}

static bool has_member(const Profile *profile, const Value *object, int32_t offset, const Type *type) {
    const TypeLayout *layout = declared_layout(profile, object);
    if (!layout || !typed_as_struct(profile->layouts, layout))
        return false;
    for (const Member *leaf = layout->leaves; leaf < layout->leaves + layout->leaf_count; leaf++)
        if (leaf->offset.wide == offset)
            return leaf->layout->type == type;
    return false;
}

static void observe_access(void *context, const Instruction *access, const Value *object, int32_t offset) {
    Profile *profile = context;
    ValueProfile *facts = facts_of(profile, access);
    if (facts->object != object) {
        const TypeLayout *declared = declared_layout(profile, object);
        facts->object = object;
        facts->element = declared ? typed_element(declared) : NULL;
        note_touch(profile, access, object);
    }
    const Value *moved = access->op == OP_STORE ? instruction_operand(access, 0) : &access->value;
    const TypeLayout *layout = layout_of(profile->layouts, moved->type);
    const Member *leaves = layout_leaves(profile->layouts, layout);
    for (const Member *leaf = leaves; leaf < leaves + layout->leaf_count && !facts->mistyped; leaf++) {
        int32_t at = offset + leaf->offset.wide;
        facts->mistyped = facts->element ? facts->element != leaf->layout->type || at % leaf->layout->size.wide
                                         : !has_member(profile, object, at, leaf->layout->type);
    }
}

typedef VECTOR(const Function *) Callees;

/* False if it has a call whose accesses are not noted as one function's. */
static bool list_callees(Arena *arena, const Function *function, Callees *callees) {
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block) {
            const Function *callee = instruction_callee(each);
            if (!instruction_is_call(each) ||
                (callee && callee->intrinsic &&
                 (callee->intrinsic == INTRINSIC_ASSUME || intrinsic_table[callee->intrinsic].kind != CALL_EFFECT)))
                continue;
            if (!callee || !callee->first || callees->count == MOST_CALLEES)
                return false;
            VECTOR_PUSH(arena, *callees, callee);
        }
    return true;
}

/* `calls_nothing` is by function id. */
static uint32_t find_restricted(const Profile *profile, const Function *source, const bool *calls_nothing) {
    const FunctionProfile *function = profile_of(profile, source);
    uint32_t restricted = function->restricted;
    Callees callees = {0};
    if (!restricted || !list_callees(profile->layouts->arena, source, &callees))
        return 0;
    for (uint32_t i = 0; i < callees.count; i++)
        restricted = calls_nothing[callees.items[i]->value.id] ? restricted : 0;
    for (uint32_t i = 0; i < function->touches.count; i++) {
        const Touch *touch = function->touches.items[i];
        bool is_shared = touch->roots & (touch->roots - 1);
        for (uint32_t k = 0; k < callees.count; k++)
            is_shared |= map_get(&profile_of(profile, callees.items[k])->touched, key_of(&touch->object)) != NULL;
        restricted &= is_shared ? ~touch->roots : ROOTS_ALL;
    }
    return restricted;
}

Profile *profile_run(Layouts *layouts, const Module *module, SlotFilter *keeps_type, void *context) {
    Arena *arena = layouts->arena, scratch = {0};
    uint32_t count = module->functions.count;
    Profile *profile = ARENA_NEW(arena, Profile);
    *profile = (Profile){layouts, keeps_type, context, .functions = ARENA_ARRAY(arena, FunctionProfile, count)};
    bool *calls_nothing = ARENA_ARRAY(arena, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        const Function *source = module->functions.items[i];
        Callees callees = {0};
        profile->functions[i].values = ARENA_ARRAY(arena, ValueProfile, source->value_count);
        profile->functions[i].restricted =
            source->first && find_roots(&profile->functions[i], source) ? ROOT_OTHER - 1 : 0;
        calls_nothing[i] = list_callees(arena, source, &callees) && !callees.count;
    }
    /* The writers drop promises, so a broken one changes nothing. With these options a run leaves the module as it is.
     */
    RunOptions options = {
        .trust_promises = true, .observe_doubt = observe_doubt, .observe_access = observe_access, .context = profile};
    RunResult result = run_module(&scratch, (Module *)module, options);
    arena_free(&scratch);
    if (result.end != RUN_RETURNED)
        return NULL;
    profile->steps = result.steps;
    for (uint32_t i = 0; i < count; i++)
        profile->functions[i].restricted = find_restricted(profile, module->functions.items[i], calls_nothing);
    return profile;
}

uint64_t profile_steps(const Profile *profile) { return profile->steps; }

uint32_t profile_flags(const Profile *profile, const Instruction *instruction, uint32_t flags) {
    return profile && instruction->block ? flags & ~facts_of(profile, instruction)->doubted : 0;
}

bool profile_is_typed(const Profile *profile, const Instruction *access) {
    return profile && !facts_of(profile, access)->mistyped;
}

bool profile_is_restrict(const Profile *profile, const Function *function, uint32_t parameter) {
    const FunctionProfile *facts = profile ? profile_of(profile, function) : NULL;
    return facts && facts->restricted & roots_of(facts, function->arguments.items[parameter]);
}
