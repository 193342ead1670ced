/* The control-flow graph for Graphviz: a cluster for each function, and a table for each block with its phis. */
#include "core/emit/printer.h"
#include "core/emit/writers.h"
#include "core/ir/answer.h"
#include "core/ir/dominators.h"
#include "core/text/text.h"

/* Past these a picture shows a count, since Graphviz limits the size of a label. */
enum { MOST_PHIS = 8, MOST_ENTRIES = 4, LONGEST_NAME = 40 };

#define INK "#334155"
#define FAINT "#94a3b8"
#define BACK "#dc2626"
#define IRREDUCIBLE "#9333ea"

typedef struct {
    const char *border, *title, *body;
} Colours;

static const Colours plain = {FAINT, "#f1f5f9", "white"}, joining = {"#2563eb", "#bfdbfe", "#eff6ff"},
                     meshing = {"#d97706", "#fde68a", "#fffbeb"}, unreached = {"#cbd5e1", "white", "white"};

/* For an HTML-like label, in which Graphviz also expands backslashes. */
static void print_escaped(Buffer *out, Span text) {
    for (size_t i = 0; i < text.length && i < LONGEST_NAME; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c < ' ' || c > '~' || c == '\\')
            buffer_printf(out, "\\\\%02X", c);
        else if (strchr("<>&\"'[]", c))
            buffer_printf(out, "&#%d;", c);
        else
            buffer_putc(out, (char)c);
    }
    buffer_puts(out, text.length > LONGEST_NAME ? "..." : "");
}

typedef struct {
    Arena *arena;
    Buffer *out;
    const Function *function;
    Dominators tree;
    uint32_t *value_numbers, *block_numbers; /* of those with no name, as LLVM numbers them */
} Graph;

static void number_unnamed(Graph *graph) {
    const Function *function = graph->function;
    uint32_t next = 0;
    graph->value_numbers = ARENA_ARRAY(graph->arena, uint32_t, function->value_count);
    graph->block_numbers = ARENA_ARRAY(graph->arena, uint32_t, function->block_count);
    for (uint32_t i = 0; i < function->arguments.count; i++)
        if (!function->arguments.items[i]->name.length)
            graph->value_numbers[function->arguments.items[i]->id] = next++;
    FOR_BLOCKS (block, function) {
        if (!block->name.length)
            graph->block_numbers[block->id] = next++;
        FOR_INSTRUCTIONS (instruction, block)
            if (!instruction->value.name.length && instruction->value.type->kind != TYPE_VOID)
                graph->value_numbers[instruction->value.id] = next++;
    }
}

static void print_local(Buffer *out, Span name, uint32_t number) {
    if (name.length)
        print_escaped(out, name);
    else
        buffer_unsigned(out, number);
}

static void print_entry(const Graph *graph, const Value *value) {
    Buffer *out = graph->out;
    if (value_is_local(value)) {
        buffer_putc(out, '%');
        print_local(out, value->name, graph->value_numbers[value->id]);
    } else if (!as_constant(value)) {
        buffer_putc(out, '@');
        print_escaped(out, value->name);
    } else if (value->kind == CONSTANT_INT && value->type->bits <= 64) {
        print_number(out, value, value->type->bits > 1);
    } else if (value->kind == CONSTANT_ZERO) {
        buffer_puts(out, value->type->kind == TYPE_POINTER ? "null" : "zero");
    } else {
        buffer_puts(out, value->kind == CONSTANT_UNDEF ? "undef" : value->kind == CONSTANT_POISON ? "poison" : "const");
    }
}

static void print_phi(const Graph *graph, const Instruction *phi) {
    print_entry(graph, &phi->value);
    buffer_puts(graph->out, " = &phi;(");
    for (uint32_t i = 0; i < phi->operands.count && i < MOST_ENTRIES; i++) {
        buffer_puts(graph->out, i ? ", " : "");
        print_entry(graph, instruction_operand(phi, i));
    }
    if (phi->operands.count > MOST_ENTRIES)
        buffer_printf(graph->out, ", %u more", phi->operands.count - MOST_ENTRIES);
    buffer_puts(graph->out, ")<br align=\"left\"/>");
}

static void print_phis(const Graph *graph, const Block *block) {
    uint32_t count = 0;
    buffer_puts(graph->out, "<tr><td><font face=\"Courier\" point-size=\"9\">");
    FOR_PHIS (phi, block)
        if (count++ < MOST_PHIS)
            print_phi(graph, phi);
    if (count > MOST_PHIS)
        buffer_printf(graph->out, "and %u more<br align=\"left\"/>", count - MOST_PHIS);
    buffer_puts(graph->out, "</font></td></tr>");
}

static void print_node(const Graph *graph, const Block *block) {
    bool has_phis = block->first && block->first->op == OP_PHI, is_mesh = span_starts_with(block->name, "meshBB");
    bool reached = dominators_reach(&graph->tree, block);
    const Colours *colours = !reached ? &unreached : is_mesh ? &meshing : has_phis ? &joining : &plain;
    buffer_printf(graph->out,
                  "    f%ub%u [class=\"block%s%s%s\"%s, label=<<table border=\"1\" cellborder=\"0\" cellspacing=\"0\" "
                  "cellpadding=\"3\" color=\"%s\" bgcolor=\"%s\"><tr><td bgcolor=\"%s\">",
                  graph->function->value.id, block->id, has_phis ? " phis" : "", is_mesh ? " mesh" : "",
                  reached ? "" : " unreachable", reached ? "" : ", fontcolor=\"" FAINT "\"", colours->border,
                  colours->body, colours->title);
    print_local(graph->out, block->name, graph->block_numbers[block->id]);
    buffer_puts(graph->out, "</td></tr>");
    if (has_phis)
        print_phis(graph, block);
    buffer_puts(graph->out, "</table>>];\n");
}

static const char *edge_style(const Graph *graph, const Edge *edge) {
    if (!dominators_reach(&graph->tree, edge->from))
        return "class=\"unreachable\", style=dotted";
    if (!edge_retreats(&graph->tree, edge))
        return block_is_pad(edge->to) ? "class=\"unwind\", style=dashed" : "class=\"forward\"";
    if (block_dominates(&graph->tree, edge->to, edge->from))
        return "class=\"back\", color=\"" BACK "\", penwidth=1.4";
    return "class=\"back irreducible\", color=\"" IRREDUCIBLE "\", penwidth=1.4, style=dashed";
}

/* Back edges are written reversed, so that Graphviz lays the blocks out in the order of the flow. `drawn` is by block
 * id. */
static void print_edges(const Graph *graph, const Block *block, const Block **drawn) {
    Edges edges = block_successors(block);
    uint32_t function = graph->function->value.id;
    for (uint32_t i = 0; i < edges.count; i++) {
        const Edge *edge = edges.items[i];
        if (drawn[edge->to->id] == block)
            continue;
        drawn[edge->to->id] = block;
        bool back = edge_retreats(&graph->tree, edge);
        buffer_printf(graph->out, "    f%ub%u -> f%ub%u [%s%s", function, back ? edge->to->id : block->id, function,
                      back ? block->id : edge->to->id, edge_style(graph, edge), back ? ", dir=back" : "");
        if (edge->count > 1)
            buffer_printf(graph->out, ", label=\" &times;%u\"", edge->count);
        buffer_puts(graph->out, "];\n");
    }
}

static void print_function(Arena *arena, const Function *function, Buffer *out) {
    buffer_printf(out, "  subgraph cluster_%u {\n    label=<<b>@", function->value.id);
    print_local(out, function->value.name, function->value.id);
    buffer_puts(out, "</b>>;\n");
    if (function->first) {
        Graph graph = {arena, out, function, .tree = dominators_build(arena, function)};
        const Block **drawn = ARENA_ARRAY(arena, const Block *, function->block_count);
        number_unnamed(&graph);
        FOR_BLOCKS (block, function)
            print_node(&graph, block);
        FOR_BLOCKS (block, function)
            print_edges(&graph, block, drawn);
    } else {
        buffer_printf(out, "    f%u [label=\"could not be read\"];\n", function->value.id);
    }
    buffer_puts(out, "  }\n");
}

static bool has_phi(const Function *function) {
    FOR_BLOCKS (block, function)
        if (block->first && block->first->op == OP_PHI)
            return true;
    return false;
}

/* The @main of a self-checking program is the same in every case, unless it has phis of its own. */
static bool is_drawn(const Function *function, const Instruction *check, uint32_t defined) {
    if (check && check->block->function == function && defined > 1)
        return has_phi(function);
    return !function->removed && (function->first || function->frozen);
}

/* Names in a module that was built are only hints. Reading it back gives those that its .ll text has. */
static const Module *as_written(Arena *arena, const Module *module, Diagnostic *diagnostic) {
    Buffer text = {0};
    text_write(module, &text);
    if (!span_equal(buffer_span(&text), module->source))
        module = text_read(arena, arena_copy(arena, buffer_span(&text)), diagnostic);
    buffer_free(&text);
    return module;
}

bool write_dot(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    module = as_written(scratch, module, diagnostic);
    if (!module)
        return false;
    const Instruction *check = answer_find_check(module);
    uint32_t defined = 0;
    for (uint32_t i = 0; i < module->functions.count; i++)
        defined += module->functions.items[i]->first && !module->functions.items[i]->removed;
    print_header(module, out);
    buffer_puts(
        out, "digraph phistress {\n"
             "  graph [fontname=\"Helvetica\", fontsize=12, fontcolor=\"" INK "\", color=\"#e2e8f0\", style=rounded,\n"
             "         labeljust=l, nodesep=0.3, ranksep=0.3];\n"
             "  node [shape=plain, fontname=\"Helvetica\", fontsize=10, fontcolor=\"" INK "\"];\n"
             "  edge [color=\"#64748b\", arrowsize=0.6, fontname=\"Helvetica\", fontsize=9, fontcolor=\"" INK "\"];\n");
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (is_drawn(module->functions.items[i], check, defined))
            print_function(scratch, module->functions.items[i], out);
    buffer_puts(out, "}\n");
    return true;
}
