/* What can change a program's result without ever being executed. */
#include "core/interpreter/portable/state.h"
#include "core/ir/library.h"

static bool refuse(Interpreter *interpreter, const Value *symbol, const char *objection) {
    return interpreter_stop(interpreter, RUN_UNSUPPORTED, "@%.*s: %s", SPAN_ARGS(symbol->name), objection);
}

static bool has_own_linkage(Span linkage) { return span_find(linkage, "internal") || span_find(linkage, "private"); }

static bool admit_outline(Interpreter *interpreter) {
    static const char flags[] =
        " \"wchar_size\" \"min_enum_size\" \"PIC Level\" \"PIE Level\" \"uwtable\" \"frame-pointer\" \"Dwarf Version\""
        " \"Debug Info Version\" \"debug-info-assignment-tracking\" \"direct-access-external-data\" \"SDK Version\""
        " \"SmallDataLimit\" \"target-abi\" \"riscv-isa\" \"float-abi\" \"cf-protection-branch\""
        " \"cf-protection-return\" \"NumRegisterParameters\" \"CG Profile\" \"ThinLTO\" \"EnableSplitLTOUnit\""
        " \"branch-target-enforcement\" \"sign-return-address\" \"sign-return-address-all\""
        " \"sign-return-address-with-bkey\" ";
    const Outline *outline = &interpreter->outline;
    Span other = outline->other;
    for (uint32_t i = 0; i < outline->metadata_names.count; i++) {
        Span name = outline->metadata_names.items[i];
        if (span_starts_with(name, "!llvm.") &&
            !span_is_listed(name, " !llvm.commandline !llvm.dbg.cu !llvm.debugify !llvm.errno.tbaa !llvm.ident "
                                  "!llvm.linker.options "))
            other = name;
    }
    for (uint32_t i = 0; i < outline->flags.count; i++)
        if (!span_is_listed(outline->flags.items[i], flags))
            return interpreter_stop(interpreter, RUN_UNSUPPORTED, "the module flag %.*s is not modelled",
                                    SPAN_ARGS(outline->flags.items[i]));
    return !other.length || interpreter_stop(interpreter, RUN_UNSUPPORTED, "%.*s is not modelled", SPAN_ARGS(other));
}

/* A declaration has no effect until it is used, and then the run stops. The same goes for an alias, but for its name.
 */
static bool admit_global(Interpreter *interpreter, const Global *global) {
    Span name = global->value.name;
    if (model_is_constructor_list(global))
        return interpreter_stop(interpreter, RUN_UNSUPPORTED, "constructors and destructors are not modelled");
    if (global->removed || span_is_listed(name, " llvm.used llvm.compiler.used ") ||
        (!global->initializer && span_is_listed(span_before(global->linkage, " "), " external extern_weak ")))
        return true;
    bool is_alias = !global->initializer && !span_starts_with(global->linkage, "extern");
    LibraryRole role =
        span_find(global->linkage, "private") ? LIBRARY_NONE : library_role(name, LIBRARY_ANY_PARAMETERS);
    if (role == LIBRARY_RUNTIME || (role == LIBRARY_KNOWN && is_alias) || span_starts_with(name, "llvm."))
        return refuse(interpreter, &global->value, "a compiler or a library has its own use for this name");
    Attributes attributes = is_alias ? (Attributes){0} : attributes_of_global(&interpreter->outline, global);
    const char *objection = attributes_objection(interpreter, &attributes);
    return !objection || refuse(interpreter, &global->value, objection);
}

/* Whether it gives the top half of a float's bits and does nothing else. That is right for every bfloat that a back end
 * has extended, and the interpreter runs no program that would round any other float. */
static bool truncates_to_bfloat(const Interpreter *interpreter, const Function *function) {
    static const struct {
        Op op;
        TypeKind kind;
        uint32_t flags;
    } body[] = {{OP_BITCAST, TYPE_INT, 0},
                {OP_LSHR, TYPE_INT, 0},
                {OP_TRUNC, TYPE_INT, FLAG_NUW},
                {OP_BITCAST, TYPE_BFLOAT, 0},
                {OP_RET, TYPE_VOID, 0}};
    const Attributes *attributes = &interpreter->attributes[function->value.id];
    if (function->arguments.count != 1 || has_own_linkage(function->linkage) || attributes->passing ||
        attributes->noundef || attributes_objection(interpreter, attributes))
        return false;
    const Value *value = function->arguments.items[0];
    const Instruction *each = function->first->first;
    for (size_t i = 0; i < COUNT_OF(body); i++, value = &each->value, each = each->next) {
        Wide count = 0;
        if (!each || each->op != body[i].op || each->value.type->kind != body[i].kind || each->flags & ~body[i].flags ||
            !each->operands.count || instruction_operand(each, 0) != value ||
            (each->op == OP_LSHR && (!value_as_int(instruction_operand(each, 1), &count) || count != 16)))
            return false;
    }
    return function->arguments.items[0]->type->kind == TYPE_FLOAT;
}

static bool admit_header(Interpreter *interpreter, const Function *function) {
    Span name = function->value.name;
    if (!function->first)
        return true;
    Attributes *attributes = &interpreter->attributes[function->value.id];
    *attributes = attributes_of_function(interpreter->arena, &interpreter->outline, function);
    Attributes lasting = {attributes->unknown, .promise = attributes->speculatable ? SPAN("speculatable") : SPAN("")};
    const char *objection = attributes_objection(interpreter, &lasting);
    if (!objection && span_is(name, LIBRARY_BFLOAT_ROUTINE) && attributes->promise.length)
        objection = attributes_objection(interpreter, attributes);
    if (objection)
        return refuse(interpreter, &function->value, objection);
    if (span_is(name, "main") && (attributes->convention.length || has_own_linkage(function->linkage)))
        return refuse(interpreter, &function->value, "the C library cannot call it with this linkage or convention");
    return !library_claims(function) ||
           (span_is(name, LIBRARY_BFLOAT_ROUTINE) && truncates_to_bfloat(interpreter, function)) ||
           refuse(interpreter, &function->value, "a compiler may call a library's function unasked, or fold its calls");
}

/* The assembler obeys directives wherever they stand. And once it is inlined, a lifetime marker on any other pointer
 * could shorten the life of some caller's slot. */
static const char *lasting_objection(const Instruction *call) {
    if (instruction_operand(call, 0)->kind == CONSTANT_ASM && !model_assembly_is_empty(instruction_operand(call, 0)))
        return MODEL_ASSEMBLY_NOT_EMPTY;
    if (model_is_lifetime_marker(call) && !model_marked_slot(call) &&
        instruction_operand(call, call->argument_count)->kind != CONSTANT_POISON)
        return "a lifetime marker does not name an alloca";
    return NULL;
}

static bool admit_body(Interpreter *interpreter, const Function *function) {
    if (function->frozen)
        return interpreter_stop(interpreter, RUN_UNSUPPORTED, "@%.*s could not be read: %.600s",
                                SPAN_ARGS(function->value.name), function->frozen->message);
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            if (instruction_is_call(instruction) && lasting_objection(instruction)) {
                interpreter->result.at = instruction;
                return interpreter_stop(interpreter, RUN_UNSUPPORTED, "%s", lasting_objection(instruction));
            }
    return true;
}

bool admit_layout(Interpreter *interpreter) {
    Span part = machine_of_module(interpreter->module, &interpreter->own_machine);
    return !part.length ||
           interpreter_stop(interpreter, RUN_UNSUPPORTED, "the data layout of %.*s is not modelled", SPAN_ARGS(part));
}

bool admit_globals(Interpreter *interpreter) {
    for (uint32_t i = 0; i < interpreter->module->globals.count; i++)
        if (!admit_global(interpreter, interpreter->module->globals.items[i]))
            return false;
    return true;
}

bool admit_module(Interpreter *interpreter) {
    const Module *module = interpreter->module;
    interpreter->outline = text_outline(interpreter->arena, module);
    interpreter->attributes = ARENA_ARRAY(interpreter->arena, Attributes, module->functions.count);
    bool admitted = admit_outline(interpreter);
    for (uint32_t i = 0; admitted && i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        admitted = function->removed || (admit_body(interpreter, function) && admit_header(interpreter, function));
        interpreter->marks_lifetimes |= intrinsic_marks_lifetime(function->intrinsic);
    }
    return admitted;
}
