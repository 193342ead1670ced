#include "tests/unit/unit.h"

#include "core/base/choice.h"
#include "core/ir/builder.h"
#include "core/ir/dominators.h"
#include "core/ir/ssa.h"
#include "core/ir/verify.h"

enum { BLOCKS = 12 };

typedef struct {
    Arena arena;
    Module *module;
    Function *function;
    Type *word;
    Block *blocks[BLOCKS];
} Graph;

/* Each block ends in a switch with up to three labels; none goes to the entry. */
static void draw_graph(Graph *graph, uint64_t seed) {
    Choice choice = choice_from_seed(seed);
    *graph = (Graph){0};
    graph->module = module_new(&graph->arena);
    graph->word = type_int(&graph->module->types, 32);
    Type *signature = type_function(&graph->module->types, graph->word, &graph->word, 1);
    graph->function = module_add_function(graph->module, SPAN("f"), signature);
    for (int i = 0; i < BLOCKS; i++)
        graph->blocks[i] = block_new(graph->function, SPAN("b"), NULL);
    for (int i = 0; i < BLOCKS; i++) {
        Builder builder = builder_at_end(graph->blocks[i]);
        Block *first = graph->blocks[choice_between(&choice, 1, BLOCKS - 1)];
        Instruction *dispatch = build_switch(&builder, graph->function->arguments.items[0], first);
        for (uint32_t label = choice_below(&choice, 3); label; label--)
            edge_add_case(dispatch, constant_int(graph->module, graph->word, label),
                          graph->blocks[choice_between(&choice, 1, BLOCKS - 1)]);
    }
}

static void mark_reached(const Block *block, const Block *avoided, bool *reached) {
    if (block == avoided || reached[block->id])
        return;
    reached[block->id] = true;
    for (uint32_t i = 0; i < block_successors(block).count; i++)
        mark_reached(block_successors(block).items[i]->to, avoided, reached);
}

TEST(a_block_dominates_what_cannot_be_reached_without_it) {
    for (uint64_t seed = 0; seed < 500; seed++) {
        Graph graph;
        draw_graph(&graph, seed);
        Dominators tree = dominators_build(&graph.arena, graph.function);
        for (int above = 0; above < BLOCKS; above++) {
            bool reached[BLOCKS] = {false};
            mark_reached(graph.blocks[0], graph.blocks[above], reached);
            for (int below = 0; below < BLOCKS; below++)
                assert_int_equal(block_dominates(&tree, graph.blocks[above], graph.blocks[below]), !reached[below]);
        }
        arena_free(&graph.arena);
    }
}

TEST(releasing_an_edge_keeps_the_other_phi_operands) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        Graph graph;
        draw_graph(&graph, seed);
        Block *join = graph.blocks[1];
        Instruction *phi = phi_new(join, NULL, graph.word, SPAN("from"));
        for (uint32_t slot = 0; slot < join->predecessors.count; slot++)
            instruction_set_operand(phi, slot,
                                    constant_int(graph.module, graph.word, join->predecessors.items[slot]->from->id));
        while (join->predecessors.count) {
            instruction_remove(join->predecessors.items[0]->from->last);
            assert_int_equal(phi->operands.count, join->predecessors.count);
            for (uint32_t slot = 0; slot < join->predecessors.count; slot++) {
                const Edge *edge = join->predecessors.items[slot];
                assert_int_equal((uint32_t)as_constant(phi_incoming(phi, edge))->bits, edge->from->id);
            }
        }
        arena_free(&graph.arena);
    }
}

TEST(repair_makes_any_use_valid) {
    uint32_t broken = 0;
    for (uint64_t seed = 0; seed < 500; seed++) {
        Graph graph;
        Fault fault;
        draw_graph(&graph, seed);
        Builder builder = builder_before(graph.blocks[3]->last);
        Value *value = build_binary_int(&builder, OP_ADD, graph.function->arguments.items[0], 1);
        instruction_set_operand(graph.blocks[5]->last, 0, value);
        instruction_set_operand(graph.blocks[8]->last, 0, value);
        broken += !verify_module(graph.module, &fault);
        ssa_repair(graph.function, ".phi");
        assert_true(verify_module(graph.module, &fault));
        arena_free(&graph.arena);
    }
    assert_true(broken > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_dominates_what_cannot_be_reached_without_it),
        cmocka_unit_test(releasing_an_edge_keeps_the_other_phi_operands),
        cmocka_unit_test(repair_makes_any_use_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
