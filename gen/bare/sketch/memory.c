/* The globals, addresses, loads and stores of sketches. */
#include "gen/bare/sketch/state.h"

enum { GLOBAL_WORDS = 32, TABLE_BYTES = 64, ROW_LENGTH = 4, GLOBAL_ALIGNMENT = 16 };

/* Small numbers with repeats, so that comparisons of its elements go both ways. */
static Value *table_contents(Module *module) {
    Type *byte = type_int(&module->types, 8);
    Value *bytes[TABLE_BYTES];
    for (int i = 0; i < TABLE_BYTES; i++)
        bytes[i] = constant_int(module, byte, i % 3 == 1 ? 0 : i * i % 7 - 2);
    return constant_aggregate(module, type_array(&module->types, byte, TABLE_BYTES), bytes);
}

Value *global_named(Sketch *sketch, char letter) {
    Module *module = sketch_module(sketch);
    Span name = letter == 'G' ? SPAN("G") : letter == 'H' ? SPAN("H") : SPAN("K");
    Value *known = module_find(module, name);
    if (known)
        return known;
    Value *contents =
        letter == 'K' ? table_contents(module)
                      : constant_zero(module, type_array(&module->types, type_int(&module->types, 64), GLOBAL_WORDS));
    Global *global = module_add_global(module, name, contents->type, contents);
    global->is_constant = letter == 'K';
    global->alignment = GLOBAL_ALIGNMENT;
    return &global->value;
}

/* Memory holds whole bytes: what an i3 leaves in the rest of its byte is not defined. */
static Type *stored_type(Sketch *sketch, Type *type) {
    const Type *scalar = type_scalar(type);
    if (!type_is_int(scalar) || scalar->bits % 8 == 0)
        return type;
    return type_shaped_like(sketch_types(sketch), type_int(sketch_types(sketch), scalar->bits < 8 ? 8 : 32), type);
}

static Value *as_index(Sketch *sketch, Value *index) {
    Op cast = sketch->settings.index_cast;
    if (cast == OP_UNKNOWN && type_is_int(index->type) && index->type->bits > 1 && index->type != sketch->literal)
        return index;
    return convert_with(sketch, index, type_int(sketch_types(sketch), 64), cast == OP_ZEXT ? OP_ZEXT : OP_SEXT);
}

/* A NULL `element` is T. */
Value *build_offset(Sketch *sketch, Value *pointer, Type *element, Value *index) {
    if (index->type == sketch->literal && !index->id && !literal_value(sketch, index))
        return pointer;
    element = element ? element : stored_type(sketch, sketch->settings.plain);
    Value *address = build_element_pointer(&sketch->builder, element, pointer, as_index(sketch, index));
    return with_flags(sketch, address, sketch->settings.address_flags);
}

static void read_access_option(Sketch *sketch, Access *access) {
    if (accept_key(sketch, KEY_ALIGN))
        access->alignment = (uint32_t)expect_kind(sketch, WORD_NUMBER).number;
    else if (accept_key(sketch, KEY_TBAA))
        access->has_type_tag = true;
    else if (accept_key(sketch, KEY_SCOPE))
        access->has_scopes = true;
    else if (sketch->word->kind == WORD_FLAGS)
        access->flags = sketch_flags(sketch);
    else
        access->type = stored_type(sketch, sketch_type_name(sketch));
}

static Value *build_cell(Sketch *sketch, Value *pointer, Type *element, Value *row, Value *column) {
    row = as_index(sketch, row);
    column = as_index(sketch, column);
    Instruction *address =
        build(&sketch->builder, OP_GETELEMENTPTR, pointer->type, (Value *[]){pointer, row, column}, 3);
    address->access_type = type_array(sketch_types(sketch), element, ROW_LENGTH);
    return with_flags(sketch, &address->value, sketch->settings.address_flags);
}

/* A vector is indexed and aligned as its lanes are, so that vector and scalar accesses overlap. */
Access sketch_access(Sketch *sketch, Value *pointer) {
    Access access = {.type = stored_type(sketch, sketch->settings.plain)};
    Value *index = sketch_expression(sketch), *column = NULL;
    if (at_word(sketch, WORD_MARK, ']') && sketch->word[1].kind == WORD_MARK && sketch->word[1].number == '[') {
        sketch->word += 2;
        column = sketch_expression(sketch);
    }
    while (accept_mark(sketch, ','))
        read_access_option(sketch, &access);
    expect_mark(sketch, ']');
    Type *element = type_scalar(access.type);
    pointer = convert(sketch, pointer, type_plain(sketch_types(sketch), TYPE_POINTER));
    access.address =
        column ? build_cell(sketch, pointer, element, index, column) : build_offset(sketch, pointer, element, index);
    if (!access.alignment)
        access.alignment = element->bits ? element->bits / 8 : sizeof(uint64_t);
    return access;
}

static Value *decorate(Sketch *sketch, Instruction *instruction, Access access) {
    if (access.has_type_tag)
        attach_type_tag(&sketch->mutator, instruction);
    if (access.has_scopes)
        attach_alias_scopes(&sketch->mutator, instruction);
    /* As after inlining, one declaration comes before all the accesses. */
    bool is_first = access.has_scopes && !sketch->has_scopes;
    sketch->has_scopes |= is_first;
    if (is_first && choice_percent(sketch->mutator.choice, 70)) {
        Builder before = builder_before(instruction);
        declare_alias_scopes(&before);
    }
    return with_flags(sketch, &instruction->value, access.flags);
}

Value *access_load(Sketch *sketch, Access access) {
    return decorate(sketch, as_instruction(build_load(&sketch->builder, access.type, access.address, access.alignment)),
                    access);
}

void access_store(Sketch *sketch, Access access, Value *value) {
    value = convert(sketch, value, access.type);
    decorate(sketch, build_store(&sketch->builder, value, access.address, access.alignment), access);
}

Value *build_slot(Sketch *sketch, uint32_t count) {
    Block *entry = sketch->mutator.function->first;
    Builder builder = {entry, entry->first};
    Type *element = stored_type(sketch, sketch->settings.plain);
    return build_alloca(&builder, count > 1 ? type_array(sketch_types(sketch), element, count) : element,
                        sizeof(uint64_t));
}
