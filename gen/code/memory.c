/* Loads and stores. Each object is only ever accessed with its own element type, so byte order never shows. */
#include "gen/code/code.h"
#include "gen/inputs.h"

enum { MOST_SLOTS = 4, SLOT_LENGTH = 4 };

static bool is_element_type(const Type *type) {
    return type_is_computable_float(type) ||
           (type_is_int(type) && type->bits >= 8 && type->bits <= 64 && (type->bits & (type->bits - 1)) == 0);
}

static Value *index_from(Gen *gen, Value *word, uint32_t mask) {
    Value *index = build_binary_int(&gen->at, OP_AND, word, mask);
    return gen_percent(gen, 50) ? build_resize(&gen->at, index, gen->i64, gen_percent(gen, 50)) : index;
}

Value *code_pointer(Gen *gen, Value *word) {
    const Array *array = array_of(gen, gen->i32);
    return array_address(gen, array, NULL, index_from(gen, word, array_mask(gen)));
}

/* An address with at least four elements in bounds from there on. Constant addresses are few, so that accesses often
 * alias. */
static Value *draw_address(Gen *gen, const Array *array) {
    if (gen_percent(gen, 55))
        return array_address(gen, array, NULL, index_from(gen, code_pick(gen, gen->i32), array_mask(gen)));
    uint32_t index = gen_below(gen, 4);
    if (index == 0)
        return &array->global->value;
    if (gen_has(gen, FEATURE_CONSTANT_EXPRESSIONS))
        return array_constant_address(gen, array, index);
    return array_address(gen, array, NULL, gen_int(gen, gen->i32, index));
}

static Value *new_slot(Gen *gen, Type *element) {
    Block *entry = gen->function->first;
    Builder top = {entry, entry->first};
    uint32_t length = gen_percent(gen, 70) ? 1 : SLOT_LENGTH;
    Type *type = length > 1 ? type_array(&gen->module->types, element, length) : element;
    Value *slot = named(build_alloca(&top, type, alignment_of(element)), "slot");
    for (uint32_t i = 0; i < length; i++) {
        Value *address = i ? build_element_pointer(&top, element, slot, gen_int(gen, gen->i32, i)) : slot;
        build_store(&top, code_constant(gen, element), address, alignment_of(element));
    }
    VECTOR_PUSH(gen->arena, gen->slots, slot);
    return slot;
}

typedef struct {
    Value *address;
    Type *element;
    Array *array; /* NULL for a stack slot */
} Location;

/* mem2reg and SROA turn these into phis of their own. */
static Location draw_slot(Gen *gen, Type *element) {
    bool reuse = gen->slots.count >= MOST_SLOTS || (gen->slots.count && gen_percent(gen, 70));
    Value *slot = reuse ? CHOICE_IN(&gen->choice, gen->slots) : new_slot(gen, element);
    Type *type = as_instruction(slot)->access_type;
    if (type->kind != TYPE_ARRAY)
        return (Location){slot, type, NULL};
    Value *index = gen_percent(gen, 70) ? gen_int(gen, gen->i32, gen_below(gen, SLOT_LENGTH))
                                        : index_from(gen, code_pick(gen, gen->i32), SLOT_LENGTH - 1);
    return (Location){build_element_pointer(&gen->at, type->element, slot, index), type->element, NULL};
}

static Location draw_place(Gen *gen, Type *wanted) {
    Type *element = is_element_type(type_scalar(wanted)) ? type_scalar(wanted) : gen->i32;
    if (gen_percent(gen, 30))
        return draw_slot(gen, element);
    Array *array = array_of(gen, element);
    bool whole = wanted->kind == TYPE_VECTOR && wanted->count <= 4 && element == wanted->element;
    return (Location){draw_address(gen, array), whole ? wanted : element, array};
}

static void maybe_volatile(Gen *gen, Instruction *access) { access->flags |= gen_percent(gen, 10) ? FLAG_VOLATILE : 0; }

static Value *load_from(Gen *gen, Location place) {
    Value *loaded = build_load(&gen->at, place.element, place.address, alignment_of(place.element));
    maybe_volatile(gen, as_instruction(loaded));
    return code_keep(gen, loaded);
}

static Op combining_op(Gen *gen, Type *type) {
    return type_is_float(type_scalar(type)) ? OP_FADD : gen_percent(gen, 60) ? OP_ADD : OP_XOR;
}

Value *code_load(Gen *gen, Value *value, uint32_t depth) {
    (void)depth;
    Value *loaded = code_convert(gen, load_from(gen, draw_place(gen, value->type)), value->type);
    return build_binary(&gen->at, combining_op(gen, value->type), value, loaded);
}

void code_store(Gen *gen) {
    Value *value = code_recent(gen);
    Location place = {value, gen->i32, NULL};
    if (value->type->kind == TYPE_POINTER) {
        for (uint32_t i = 0; i < gen->arrays.count; i++) /* it may point into either general array */
            gen->arrays.items[i]->written |= gen->arrays.items[i]->element == gen->i32;
        value = code_pick(gen, gen->i32);
    } else {
        place = draw_place(gen, value->type);
    }
    value = code_convert(gen, value, place.element);
    if (gen_percent(gen, 55)) {
        Value *old = load_from(gen, place);
        value = build_binary(&gen->at, combining_op(gen, place.element), old, value);
    }
    if (place.array)
        place.array->written = true;
    maybe_volatile(gen, build_store(&gen->at, value, place.address, alignment_of(place.element)));
}
