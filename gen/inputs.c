#include "gen/inputs.h"

#include "gen/code/code.h"

/* Limits on the rows of inputs. A selector with more choices than rows is only sampled, so that running time does not
 * grow as the square of the size. */
enum { MOST_ROWS = 4096, FULL_COVERAGE_IN_MIXED = 24 };

static InputColumn *input_new(Gen *gen, InputKind kind, uint32_t count) {
    InputColumn *input = ARENA_NEW(gen->arena, InputColumn);
    input->numbers = ARENA_ARRAY(gen->arena, uint32_t, count);
    input->count = count;
    input->kind = kind;
    VECTOR_PUSH(gen->arena, gen->inputs, input);
    return input;
}

/* Functions share columns, which keeps @main short. One function never gets the same column twice. */
static InputColumn *find_shared(const Gen *gen, InputKind kind, uint32_t low, uint32_t high) {
    const Subject *subject = &VECTOR_LAST(gen->subjects);
    for (uint32_t i = 0; gen->subjects.count > 1 && i < gen->inputs.count; i++) {
        InputColumn *input = gen->inputs.items[i];
        bool fits = input->kind == kind && input->low == low && input->high == high;
        for (uint32_t k = 0; fits && k < subject->bindings.count; k++)
            fits = subject->bindings.items[k].input != input;
        if (fits)
            return input;
    }
    return NULL;
}

static InputColumn *shared_new(Gen *gen, InputKind kind, uint32_t low, uint32_t high) {
    InputColumn *input = input_new(gen, kind, gen->rows < 32 ? gen->rows : 31);
    input->low = low;
    input->high = high;
    return input;
}

static Value *input_parameter(Gen *gen, const char *name, Type *type, Binding binding) {
    Value *parameter = ARENA_NEW(gen->arena, Value);
    *parameter = (Value){VALUE_ARGUMENT, gen->function->value_count++, type, span_of(name)};
    VECTOR_PUSH(gen->arena, gen->function->arguments, parameter);
    if (gen->is_subject)
        VECTOR_PUSH(gen->arena, VECTOR_LAST(gen->subjects).bindings, binding);
    return parameter;
}

static uint32_t draw_plain_number(Gen *gen, bool with_edges) {
    static const uint32_t edges[] = {0, 1, 2, UINT32_MAX, 127, 128, 255, 65535, INT32_MAX, 1u << 31};
    if (gen_percent(gen, 30))
        return edges[gen_below(gen, with_edges ? COUNT_OF(edges) : 4)];
    uint32_t magnitude = gen_skewed(gen, 0, with_edges ? 1 << 20 : 300);
    return gen_percent(gen, 25) ? -magnitude : magnitude;
}

Value *input_any(Gen *gen, const char *name, Type *type, bool random_bits) {
    if (!gen->is_subject)
        return input_parameter(gen, name, type, (Binding){0});
    InputKind kind = random_bits ? INPUT_BITS : INPUT_PLAIN;
    InputColumn *input = find_shared(gen, kind, 0, 0);
    if (!input) {
        input = shared_new(gen, kind, 0, 0);
        bool with_edges = gen_percent(gen, 50);
        for (uint32_t row = 0; row < input->count; row++)
            input->numbers[row] =
                random_bits ? (uint32_t)choice_bits(&gen->choice) : draw_plain_number(gen, with_edges);
    }
    return input_parameter(gen, name, type, (Binding){.input = input});
}

static Value *compute_below(Gen *gen, Value *bits, uint32_t bound) {
    uint32_t mask = bound > 1 ? UINT32_MAX >> __builtin_clz(bound - 1) : 0;
    if (gen_has(gen, FEATURE_DIVISION) && mask + 1 != bound)
        return build_binary_int(&gen->at, OP_UREM, bits, bound);
    Value *masked = build_binary_int(&gen->at, OP_AND, bits, mask);
    if (mask + 1 == bound)
        return masked;
    Value *fits = build_compare_int(&gen->at, ICMP_ULT, masked, bound);
    return build_select(&gen->at, fits, masked, build_binary_int(&gen->at, OP_SUB, masked, bound));
}

static bool may_add_parameter(Gen *gen) {
    if (!gen->is_subject)
        return false;
    return gen->nesting == 0 || (gen->function->arguments.count < 10 && gen_percent(gen, 60));
}

Value *input_between(Gen *gen, const char *name, Type *type, uint32_t low, uint32_t high) {
    if (!may_add_parameter(gen)) {
        Value *number = compute_below(gen, code_entropy(gen), high - low + 1);
        if (low)
            number = build_binary_int(&gen->at, OP_ADD, number, low);
        return named(build_resize(&gen->at, number, type, false), name);
    }
    InputColumn *input = find_shared(gen, INPUT_RANGE, low, high);
    if (!input) {
        input = shared_new(gen, INPUT_RANGE, low, high);
        for (uint32_t row = 0; row < input->count; row++)
            input->numbers[row] = row == 0 ? low : row % 3 == 1 ? high : gen_between(gen, low, high);
        choice_shuffle(&gen->choice, input->numbers, input->count, sizeof *input->numbers);
    }
    return input_parameter(gen, name, type, (Binding){.input = input});
}

/* More rows make every function of the case run more often, so only a lone function gets all that it asks for. */
static uint32_t rows_for(const Gen *gen, uint32_t choices) {
    bool alone = gen->subjects.count == 1 && gen->nesting == 0 && gen->budget == 0;
    uint32_t most = alone ? MOST_ROWS : FULL_COVERAGE_IN_MIXED;
    return choices < most ? choices : most;
}

Value *input_selector(Gen *gen, const char *name, const uint32_t *numbers, uint32_t count) {
    if (!gen->is_subject || (!numbers && !may_add_parameter(gen))) {
        uint32_t bound = numbers && count > 1 ? numbers[count - 1] + 1 : count;
        return named(compute_below(gen, code_entropy(gen), bound), name);
    }
    InputColumn *input = input_new(gen, INPUT_SELECTOR, rows_for(gen, count));
    for (uint32_t row = 0; row < input->count; row++) {
        uint32_t index = input->count > 1 ? (uint32_t)((uint64_t)row * (count - 1) / (input->count - 1)) : 0;
        input->numbers[row] = numbers ? numbers[index] : index;
    }
    choice_shuffle(&gen->choice, input->numbers, input->count, sizeof *input->numbers);
    if (gen->rows < input->count)
        gen->rows = input->count;
    return input_parameter(gen, name, gen->i32, (Binding){.input = input});
}

static Value *draw_contents(Gen *gen, Type *type) {
    Value **elements = ARENA_ARRAY(gen->arena, Value *, type->count);
    bool wild = type_is_int(type->element) && gen_percent(gen, 50);
    for (uint64_t i = 0; i < type->count; i++)
        elements[i] = wild ? constant_bits(gen->module, type->element, choice_bits(&gen->choice))
                           : gen_int(gen, type->element, (int64_t)gen_below(gen, 140) - 20);
    return constant_aggregate(gen->module, type, elements);
}

Array *array_new(Gen *gen, const char *name, Type *element, uint32_t length, bool zeroed) {
    Type *type = type_array(&gen->module->types, element, length);
    Value *contents = zeroed ? constant_zero(gen->module, type) : draw_contents(gen, type);
    Array *array = ARENA_NEW(gen->arena, Array);
    array->global = module_add_global(gen->module, module_unused_name(gen->module, span_of(name)), type, contents);
    array->global->alignment = gen_percent(gen, 50) ? 16 : alignment_of(element);
    array->element = element;
    array->length = length;
    VECTOR_PUSH(gen->arena, gen->arrays, array);
    return array;
}

Array *array_of(Gen *gen, Type *element) {
    const char *prefix = type_is_int(element) ? "a.i" : "a.f";
    const char *name = gen_name(gen, prefix, element->bits, gen_percent(gen, 30) ? ".other" : "");
    const Value *global = module_find(gen->module, span_of(name));
    for (uint32_t i = 0; global && i < gen->arrays.count; i++)
        if (&gen->arrays.items[i]->global->value == global)
            return gen->arrays.items[i];
    return array_new(gen, name, element, gen->array_length, false);
}

Value *array_base(Gen *gen, const Array *array, const char *name) {
    Value *global = &array->global->value;
    return may_add_parameter(gen) ? input_parameter(gen, name, gen->pointer, (Binding){.constant = global}) : global;
}

Value *array_address(Gen *gen, const Array *array, Value *base, Value *index) {
    return build_element_pointer(&gen->at, array->element, base ? base : &array->global->value, index);
}

Value *array_load(Gen *gen, const Array *array, Value *address) {
    return build_load(&gen->at, array->element, address, alignment_of(array->element));
}

void array_store(Gen *gen, Array *array, Value *value, Value *address) {
    array->written = true;
    build_store(&gen->at, value, address, alignment_of(array->element));
}

Value *array_constant_address(Gen *gen, const Array *array, uint32_t index) {
    Value *operands[] = {&array->global->value, gen_int(gen, gen->i32, 0), gen_int(gen, gen->i32, index)};
    Instruction *address = instruction_new(gen->module, NULL, OP_GETELEMENTPTR, gen->pointer, operands, 3);
    address->access_type = array->global->content_type;
    address->flags = gen_has(gen, FEATURE_FLAGS) ? FLAG_INBOUNDS : 0;
    return constant_expression(gen->module, address);
}
