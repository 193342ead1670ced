/* mesh: an ordinary function, which mutate/preserve/mesh.c then meshes. It is a tree of range tests whose leaves fill
 * in a record and meet at one wide join, as a codec's neighbour look-up does. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/shapes/shapes.h"

enum { MOST_LIVE = 10 };

/* A subtree yet to be built, for the selector values from `first` on. */
typedef struct {
    Block *block;
    uint32_t first, count;
    Value *live[MOST_LIVE]; /* what its ancestors computed for its leaves */
    uint32_t live_count;
} Subtree;

typedef struct {
    Join end;
    Value *selector, *table_base;
    Array *table;
    VECTOR(Subtree) pending;
} Tree;

static Value *as_word(Gen *gen, const Tree *tree, Value *value) {
    if (value->type == gen->pointer)
        return array_load(gen, tree->table, value);
    return build_resize(&gen->at, value, gen->i32, false);
}

/* An i1, i32, i64 or pointer, from an earlier one. It takes that one's place, or joins it. */
static void compute(Gen *gen, const Tree *tree, Subtree *node) {
    uint32_t index = gen_below(gen, node->live_count), kind = gen_below(gen, 8);
    Value *word = as_word(gen, tree, node->live[index]), *value;
    if (kind < 2 && tree->table) {
        Value *offset =
            build_resize(&gen->at, build_binary_int(&gen->at, OP_AND, word, array_mask(gen)), gen->i64, true);
        value = array_address(gen, tree->table, tree->table_base, offset);
        if (kind == 0 || !gen_has(gen, FEATURE_POINTERS))
            value = build_binary(&gen->at, OP_ADD, array_load(gen, tree->table, value), word);
    } else if (kind == 2 && gen_has(gen, FEATURE_BOOLS) && node->live_count < MOST_LIVE) {
        value = build_compare(&gen->at, ICMP_SGT, word, tree->selector);
    } else if (kind == 3) {
        value = build_resize(&gen->at, code_nudge(gen, word), gen->i64, true);
    } else {
        value = kind < 6 ? code_nudge(gen, word) : build_binary(&gen->at, OP_SUB, word, tree->selector);
    }
    bool loses_bits = value->type == gen->i1 || value->type == gen->pointer;
    if (node->live_count < MOST_LIVE && (loses_bits || gen_percent(gen, 70)))
        node->live[node->live_count++] = value;
    else if (!loses_bits)
        node->live[index] = value;
}

static void build_leaf(Gen *gen, Tree *tree, const Subtree *leaf) {
    uint32_t results = gen->frame->variables.count - 1;
    for (uint32_t i = 0; i < leaf->live_count; i++) {
        Value **result = frame_variable(gen, 1 + i % (results < 2 ? results : 2));
        Value *word = as_word(gen, tree, leaf->live[i]);
        *result = as_constant(*result) ? word : build_binary(&gen->at, i % 2 ? OP_ADD : OP_XOR, *result, word);
    }
    Value **first = frame_variable(gen, 1);
    *first = code_nudge(gen, *first);
    code_filler(gen);
    join_jump(gen, &tree->end);
}

static void build_test(Gen *gen, Tree *tree, Subtree node) {
    uint32_t margin = (node.count + 3) / 4, below = gen_between(gen, margin, node.count - margin);
    uint32_t offset = gen_below(gen, 3);
    Value *tested = offset ? build_binary_int(&gen->at, OP_ADD, tree->selector, -(int64_t)offset) : tree->selector;
    Value *is_below = build_compare_int(&gen->at, ICMP_SLT, tested, (int64_t)node.first + below - offset);
    Subtree low = node, high = node;
    low.block = gen_block(gen, gen_name(gen, "bb", ++gen->label_count, ""));
    high.block = gen_block(gen, gen_name(gen, "bb", ++gen->label_count, ""));
    low.count = below;
    high.first += below;
    high.count -= below;
    build_branch(&gen->at, is_below, low.block, high.block);
    VECTOR_PUSH(gen->arena, tree->pending, high);
    VECTOR_PUSH(gen->arena, tree->pending, low);
}

static void build_tree(Gen *gen, Sizes sizes) {
    Frame frame;
    frame_open(gen, &frame, false);
    for (uint32_t count = gen_between(gen, 1, 2); count; count--)
        frame_add(gen, gen_int(gen, gen->i32, 0), count == 1 ? "yM" : "addr", true);
    uint32_t own = frame.variables.count;
    Tree tree = {.selector = input_selector(gen, "xN", NULL, sizes.fan_in)};
    if (gen_has(gen, FEATURE_MEMORY)) {
        tree.table = array_of(gen, gen->i32);
        tree.table_base = array_base(gen, tree.table, "img");
    }
    Subtree root = {gen->at.block, 0, sizes.fan_in, {code_pick(gen, gen->i32)}, 1};
    if (own == 3)
        frame_add_passengers(gen, 2);
    tree.end = join_new(gen, gen_name(gen, "bb", gen->label_count + 2 * sizes.fan_in, ""));
    Value **start = frame_save(gen);
    VECTOR_PUSH(gen->arena, tree.pending, root);
    while (tree.pending.count) {
        Subtree node = VECTOR_POP(tree.pending);
        gen_move_to(gen, node.block);
        frame_restore(gen, start);
        gen->pool.count = tree.end.pool_mark;
        for (uint32_t count = gen_between(gen, 2, node.live_count < 6 ? 6 : 3); count; count--)
            compute(gen, &tree, &node);
        if (node.count == 1)
            build_leaf(gen, &tree, &node);
        else
            build_test(gen, &tree, node);
    }
    join_enter(gen, &tree.end);
    frame_close(gen);
}

const Shape shape_mesh = {
    .name = "mesh",
    .summary = "an ordinary function whose unrelated edges share blocks, for the register coalescer",
    .sizes = {[SIZE_FAN_IN] = {2, 200000, 6, 36}, [SIZE_BLOCKS] = {12, 1000000, 0, 0}},
    .needs = FEATURE_SET(IRREDUCIBLE) | FEATURE_SET(MULTI_EXIT),
    .native = FEATURE_SET(UNDEF) | FEATURE_SET(MEMORY) | FEATURE_SET(POINTERS) | FEATURE_SET(BOOLS) |
              FEATURE_SET(CRITICAL_EDGES),
    .rows = 4,
    .weight = 5,
    .meshed = true,
    .function_name = "get_neighbour",
    .value_name = "",
    .build = build_tree,
};
