/* Adding and dropping attributes that promise something. They are written in place, never in a numbered group. */
#include "core/text/text.h"
#include "core/text/unmodelled.h"
#include "mutate/valid/probe/probes.h"

enum { ON_PARAMETER = 1, ON_ARGUMENT = 2, ON_RESULT = 4, ON_FUNCTION = 8, ON_CALL = 16 };
enum { ON_VALUES = ON_PARAMETER | ON_ARGUMENT | ON_RESULT, ON_INPUTS = ON_PARAMETER | ON_ARGUMENT };
enum { DRAWS = 24 };

typedef struct {
    const char *text;   /* NULL for a range, which is drawn */
    const char *rivals; /* the words that it cannot stand with, its own among them, for span_is_listed */
    uint32_t places;
    TypeKind kind;          /* of the value; TYPE_VOID for any, and TYPE_FLOAT for every float */
    uint32_t since, before; /* versions of LLVM; `before` is 0 if it is still there */
} Promise;

#define ACCESS " readonly writeonly readnone writable inalloca initializes "
#define MEMORY " memory readonly writeonly readnone argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly "

static const Promise promises[] = {
    {"noundef", " noundef ", ON_VALUES, TYPE_VOID, 0, 0},
    {"noundef", " noundef ", ON_VALUES, TYPE_VOID, 0, 0},
    {NULL, " range ", ON_VALUES, TYPE_INT, 19, 0},
    {NULL, " range ", ON_VALUES, TYPE_INT, 19, 0},
    {"nofpclass(nan)", " nofpclass ", ON_VALUES, TYPE_FLOAT, 17, 0},
    {"nofpclass(inf nzero)", " nofpclass ", ON_VALUES, TYPE_FLOAT, 17, 0},
    {"nonnull", " nonnull ", ON_VALUES, TYPE_POINTER, 0, 0},
    {"align 4", " align ", ON_VALUES, TYPE_POINTER, 0, 0},
    {"align 16", " align ", ON_VALUES, TYPE_POINTER, 0, 0},
    {"dereferenceable(8)", " dereferenceable ", ON_VALUES, TYPE_POINTER, 0, 0},
    {"dereferenceable(32)", " dereferenceable ", ON_INPUTS, TYPE_POINTER, 0, 0},
    {"dereferenceable_or_null(8)", " dereferenceable_or_null ", ON_VALUES, TYPE_POINTER, 0, 0},
    {"noalias", " noalias ", ON_PARAMETER, TYPE_POINTER, 0, 0},
    {"noalias", " noalias ", ON_PARAMETER, TYPE_POINTER, 0, 0},
    {"readonly", ACCESS, ON_INPUTS, TYPE_POINTER, 0, 0},
    {"writeonly", ACCESS, ON_INPUTS, TYPE_POINTER, 0, 0},
    {"nocapture", " nocapture captures ", ON_INPUTS, TYPE_POINTER, 0, 21},
    {"captures(none)", " nocapture captures ", ON_INPUTS, TYPE_POINTER, 21, 0},
    {"mustprogress", " mustprogress ", ON_FUNCTION, TYPE_VOID, 0, 0},
    {"willreturn", " willreturn ", ON_FUNCTION | ON_CALL, TYPE_VOID, 0, 0},
    {"nounwind", " nounwind ", ON_FUNCTION | ON_CALL, TYPE_VOID, 0, 0},
    {"nofree nosync", " nofree nosync ", ON_FUNCTION, TYPE_VOID, 0, 0},
    {"optsize", " optsize optnone optdebug ", ON_FUNCTION, TYPE_VOID, 0, 0},
    {"nounwind willreturn", " nounwind willreturn ", ON_CALL, TYPE_VOID, 0, 0},
    {"memory(none)", MEMORY, ON_CALL, TYPE_VOID, 16, 0},
    {"memory(read)", MEMORY, ON_CALL, TYPE_VOID, 16, 0},
    {"memory(argmem: readwrite)", MEMORY, ON_FUNCTION | ON_CALL, TYPE_VOID, 16, 0},
};

static bool suits(const Mutator *mutator, const Promise *promise, uint32_t place, Type *type) {
    if (!(promise->places & place) || !mutator_may_use(mutator, promise->since) ||
        (promise->before && mutator_may_use(mutator, promise->before)))
        return false;
    if (!type)
        return true;
    if (promise->kind == TYPE_VOID)
        return type_is_plain(type);
    if (promise->kind == TYPE_INT)
        return type_is_int(type) && type->bits > 2 && type->bits <= 64;
    return promise->kind == TYPE_FLOAT ? type_is_float(type) : type->kind == promise->kind;
}

/* `type` is NULL for a function or a call as a whole. */
static const Promise *draw_promise(Mutator *mutator, uint32_t place, Type *type) {
    for (uint32_t i = 0; i < DRAWS; i++) {
        const Promise *promise = &CHOICE_OF(mutator->choice, promises);
        if (suits(mutator, promise, place, type))
            return promise;
    }
    return NULL;
}

static Span promise_text(Mutator *mutator, const Promise *promise, const Type *type) {
    if (promise->text)
        return span_of(promise->text);
    Range range = draw_range(mutator, type->bits);
    return span_of(arena_printf(mutator->module->arena, "range(i%u %lld, %lld)", type->bits, range.low, range.high));
}

/* The first attribute of `list` that is one of `words`, with its argument; empty if there is none. */
static Span find_attribute(Span list, const char *words) {
    Lexer lexer = lexer_start(list);
    for (Attribute attribute; attribute_next(&lexer, &attribute);) {
        Span word = attribute.token.text;
        if (!span_is_listed(word, words))
            continue;
        Token last = lexer_next(&lexer);
        bool has_argument = token_is(last, '(') || span_is(word, "align");
        for (int depth = token_is(last, '('); depth && last.kind != TOKEN_END;) {
            last = lexer_next(&lexer);
            depth += token_is(last, '(') - token_is(last, ')');
        }
        return has_argument ? span_between(word.data, span_end(last.text)) : word;
    }
    return (Span){0};
}

static Span join(Mutator *mutator, Span first, Span second) {
    return span_trim(span_of(
        arena_printf(mutator->module->arena, "%.*s %.*s", SPAN_ARGS(span_trim(first)), SPAN_ARGS(span_trim(second)))));
}

/* The list without the promise's rival if it has one, and otherwise with the promise. */
static Span toggled(Mutator *mutator, Span list, const Promise *promise, const Type *type) {
    Span found = find_attribute(list, promise->rivals);
    if (found.length)
        return join(mutator, span_between(list.data, found.data), span_between(span_end(found), span_end(list)));
    return join(mutator, list, promise_text(mutator, promise, type));
}

void set_parameter_attributes(Function *function, uint32_t index, Span attributes) {
    if (!function->parameters) {
        Span *all = ARENA_ARRAY(function->module->arena, Span, function->value_count);
        for (uint32_t i = 0; i < function->arguments.count; i++)
            all[function->arguments.items[i]->id] = text_parameter_attributes(function, i);
        function->parameters = all;
    }
    function->parameters[function->arguments.items[index]->id] = attributes;
}

/* A parameter's align is part of how a byval argument is passed, which a musttail call must match. */
bool toggle_parameter_attribute(Mutator *mutator, uint32_t index) {
    Function *function = mutator->function;
    Type *type = function->arguments.items[index]->type;
    const Promise *promise = function->traits ? NULL : draw_promise(mutator, ON_PARAMETER, type);
    if (promise)
        set_parameter_attributes(function, index,
                                 toggled(mutator, text_parameter_attributes(function, index), promise, type));
    return promise;
}

static bool toggle_result_attribute(Mutator *mutator) {
    Function *function = mutator->function;
    const Promise *promise = draw_promise(mutator, ON_RESULT, function->signature->element);
    if (promise)
        function->linkage = toggled(mutator, function->linkage, promise, function->signature->element);
    return promise;
}

/* A numbered group may hold optnone, which optsize contradicts. */
static bool toggle_function_attribute(Mutator *mutator) {
    Function *function = mutator->function;
    const Promise *promise = draw_promise(mutator, ON_FUNCTION, NULL);
    if (!promise || (span_find(function->attributes, "#") && strstr(promise->rivals, "optnone")))
        return false;
    if (!find_attribute(function->attributes, promise->rivals).length)
        return add_attributes(function, span_of(promise->text));
    function->attributes = toggled(mutator, function->attributes, promise, NULL);
    return true;
}

/* One that the writer can spell from its fields, though that would lose its attributes. */
static bool is_plain_call(Mutator *mutator, Instruction *call) {
    (void)mutator;
    const Function *callee = call->op == OP_CALL ? instruction_callee(call) : NULL;
    if (!callee || call->traits || call->flags & ~(uint32_t)FLAG_TAIL || call->access_type->variadic ||
        text_calling_convention(callee->linkage).length || (callee->intrinsic && !intrinsic_is_pure(callee->intrinsic)))
        return false;
    for (uint32_t i = 1; i < call->operands.count; i++)
        if (!intrinsic_has_suffix(instruction_operand(call, i)->type))
            return false;
    return call->value.type->kind == TYPE_VOID || intrinsic_has_suffix(call->value.type);
}

static void write_attribute(Buffer *out, Span attribute, bool is_here) {
    if (!is_here)
        return;
    buffer_putc(out, ' ');
    buffer_append(out, attribute);
}

/* Place 0 is the result, the arguments follow, and last comes the call as a whole. */
static void spell_call(Instruction *call, uint32_t place, Span attribute) {
    Buffer text = {0};
    buffer_puts(&text, call->flags & FLAG_TAIL ? "tail call" : "call");
    write_attribute(&text, attribute, place == 0);
    buffer_putc(&text, ' ');
    text_write_type(call->value.type, &text);
    buffer_puts(&text, " $(");
    for (uint32_t i = 1; i <= call->argument_count; i++) {
        text_write_type(instruction_operand(call, i)->type, &text);
        write_attribute(&text, attribute, place == i);
        buffer_puts(&text, i < call->argument_count ? " $, " : " $");
    }
    buffer_putc(&text, ')');
    write_attribute(&text, attribute, place > call->argument_count);
    text_spell(call, buffer_string(&text));
    buffer_free(&text);
}

/* An intrinsic's later arguments may be immediates, which take no other attribute. */
bool add_call_attribute(Mutator *mutator, Instruction *call) {
    if (call->opaque || !is_plain_call(mutator, call))
        return false;
    uint32_t place = choice_below(mutator->choice, instruction_intrinsic(call) ? 2 : call->argument_count + 2);
    Type *type = place == 0                      ? call->value.type
                 : place <= call->argument_count ? instruction_operand(call, place)->type
                                                 : NULL;
    const Promise *promise = draw_promise(mutator, place == 0 ? ON_RESULT : type ? ON_ARGUMENT : ON_CALL, type);
    if (promise)
        spell_call(call, place, promise_text(mutator, promise, type));
    return promise;
}

static bool toggle_call_attribute(Mutator *mutator) {
    Instruction *call = pick_instruction(mutator, is_plain_call);
    if (!call || !call->opaque)
        return call && add_call_attribute(mutator, call);
    call->opaque = false;
    instruction_changed(call);
    return true;
}

bool mutate_toggle_attribute(Mutator *mutator) {
    uint32_t kind = choice_below(mutator->choice, 10), parameters = mutator->function->arguments.count;
    if (!mutator_is_modern(mutator))
        return false;
    if (kind < 5 && parameters)
        return toggle_parameter_attribute(mutator, choice_below(mutator->choice, parameters));
    if (kind < 6)
        return toggle_result_attribute(mutator);
    return (kind < 8 && toggle_call_attribute(mutator)) || toggle_function_attribute(mutator);
}
