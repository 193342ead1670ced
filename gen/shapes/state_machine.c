/* state-machine: a switch in a loop, whose cases choose the next state and meet again in a .backedge block. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/shapes/shapes.h"

enum { MOST_DUPLICATES = 5, LINE_LENGTH = 12 };

typedef struct {
    Join backedge;
    Numbers keys; /* the case values, ascending; the last has no case */
    uint32_t keys_used;
    uint32_t state, old, cursor; /* variables; `cursor` is 0 if there is none */
    Array *line;
    Value *line_base;
} StateMachine;

static Value *take_key(Gen *gen, StateMachine *machine, const uint32_t *order) {
    return gen_int(gen, gen->i32, machine->keys.items[order[machine->keys_used++]]);
}

static Value *line_address(Gen *gen, const StateMachine *machine) {
    uint32_t index = gen_below(gen, LINE_LENGTH);
    if (gen_has(gen, FEATURE_CONSTANT_EXPRESSIONS) && gen_percent(gen, 60))
        return array_constant_address(gen, machine->line, index);
    return named(array_address(gen, machine->line, machine->line_base, gen_int(gen, gen->i32, index)), "add.ptr");
}

/* Walks a pointer to the line's final zero, or to a byte below a threshold. */
static void scan_line(Gen *gen, const StateMachine *machine) {
    Value *start = line_address(gen, machine);
    Block *loop = gen_block(gen, "land.rhs"), *done = gen_block(gen, "for.end");
    Edge *entry = block_branch_to(gen->at.block, loop);
    gen_move_to(gen, loop);
    Instruction *position = phi_new(loop, NULL, gen->pointer, SPAN("s.1"));
    Value *byte = array_load(gen, machine->line, &position->value);
    Value *next = named(array_address(gen, machine->line, &position->value, gen_int(gen, gen->i64, 1)), "incdec.ptr");
    Value *stops = named(build_compare_int(&gen->at, ICMP_ULT, byte, gen_between(gen, 1, 60)), "cmp");
    Instruction *branch = build_branch(&gen->at, stops, done, loop);
    phi_set(position, entry, start);
    phi_set(position, branch->successors.items[1], next);
    gen_move_to(gen, done);
    Value *found = &position->value;
    if (gen_has(gen, FEATURE_LCSSA)) {
        Instruction *closing = phi_new(done, NULL, gen->pointer, SPAN("s.1.lcssa"));
        phi_set(closing, branch->successors.items[0], found);
        found = &closing->value;
    }
    *frame_variable(gen, machine->cursor) = found;
}

/* A second, smaller switch on the previous state. */
static void switch_on_old(Gen *gen, const StateMachine *machine) {
    Join end = join_new(gen, "if.end");
    Block *then = gen_block(gen, "if.then");
    Instruction *dispatch = build_switch(&gen->at, *frame_variable(gen, machine->old), then);
    uint32_t most = gen_has(gen, FEATURE_DUPLICATE_EDGES) ? MOST_DUPLICATES : 1,
             first = gen_below(gen, machine->keys.count);
    Edge *edge = NULL;
    for (uint32_t i = 0, count = gen_between(gen, 1, most); i < count && i < machine->keys.count; i++)
        if (!edge || gen_room_for_entries(gen, end.block, 2))
            edge = edge_add_case(
                dispatch, gen_int(gen, gen->i32, machine->keys.items[(first + i) % machine->keys.count]), end.block);
    join_arrive(gen, &end, edge);
    gen_move_to(gen, then);
    code_observe(gen, gen_int(gen, gen->i32, gen_between(gen, 1, 400)));
    join_jump(gen, &end);
    join_enter(gen, &end);
}

static void build_case(Gen *gen, StateMachine *machine) {
    uint32_t action = gen_below(gen, 10);
    if (machine->cursor && action < 2)
        scan_line(gen, machine);
    else if (machine->cursor && action < 4)
        *frame_variable(gen, machine->cursor) =
            action == 2 ? constant_zero(gen->module, gen->pointer) : line_address(gen, machine);
    else if (action == 4 && gen_has(gen, FEATURE_CRITICAL_EDGES))
        switch_on_old(gen, machine);
    code_filler(gen);
    if (gen_percent(gen, 30))
        *frame_variable(gen, machine->old) = *frame_variable(gen, machine->state);
    if (gen_percent(gen, 70))
        *frame_variable(gen, machine->state) = gen_int(gen, gen->i32, CHOICE_IN(&gen->choice, machine->keys));
    join_jump(gen, &machine->backedge);
}

/* How the entries of the backedge block are shared out: `direct` cases go straight there, and each other entry is a
 * block with as many cases as labels[i] says. The first of those blocks is the default, and has none. */
typedef struct {
    uint32_t direct, blocks, keys;
    uint8_t *labels;
} Cases;

static Cases draw_cases(Gen *gen, uint32_t fan_in) {
    uint32_t most = gen_has(gen, FEATURE_DUPLICATE_EDGES) ? MOST_DUPLICATES : 1;
    Cases cases = {0};
    if (gen_has(gen, FEATURE_CRITICAL_EDGES) && gen_percent(gen, 75))
        cases.direct = gen_skewed(gen, 1, most < fan_in - 1 ? most : fan_in - 1);
    cases.blocks = fan_in - cases.direct;
    cases.labels = ARENA_ARRAY(gen->arena, uint8_t, cases.blocks);
    cases.keys = cases.direct + 1;
    for (uint32_t i = 1; i < cases.blocks; i++)
        cases.keys += cases.labels[i] = (uint8_t)(gen_percent(gen, 60) ? 1 : gen_skewed(gen, 1, most));
    return cases;
}

static void build_cases(Gen *gen, StateMachine *machine, Cases cases) {
    static const char *const names[] = {"sw.bb", "sw.bb", "sw.bb", "while.cond.preheader", "for.cond.preheader"};
    uint32_t *order = ARENA_ARRAY(gen->arena, uint32_t, cases.keys);
    for (uint32_t i = 0; i < cases.keys; i++)
        order[i] = i;
    choice_shuffle(&gen->choice, order, cases.keys - 1, sizeof *order);
    Block *block = gen_block(gen, "sw.default");
    Instruction *dispatch = build_switch(&gen->at, *frame_variable(gen, machine->state), block);
    Edge *direct = NULL;
    for (uint32_t i = 0; i < cases.direct; i++)
        direct = edge_add_case(dispatch, take_key(gen, machine, order), machine->backedge.block);
    if (direct)
        join_arrive(gen, &machine->backedge, direct);
    Value **values = frame_save(gen);
    for (uint32_t i = 0; i < cases.blocks; i++) {
        if (i)
            block = gen_block(gen, GEN_OF(gen, names));
        for (uint32_t k = 0; k < cases.labels[i]; k++)
            edge_add_case(dispatch, take_key(gen, machine, order), block);
        frame_restore(gen, values);
        gen->pool.count = machine->backedge.pool_mark;
        gen_move_to(gen, block);
        build_case(gen, machine);
    }
}

static void add_cursor(Gen *gen, StateMachine *machine) {
    machine->line = array_new(gen, "line", gen->i8, LINE_LENGTH, false);
    as_constant(machine->line->global->initializer)->elements[LINE_LENGTH - 1] = gen_int(gen, gen->i8, 0);
    machine->line_base = array_base(gen, machine->line, "line");
    machine->cursor = frame_add(gen, constant_zero(gen->module, gen->pointer), "p.0", true);
}

/* The byte under the cursor; the first of the line when that is null. */
static Value *read_cursor(Gen *gen, const StateMachine *machine) {
    Value *cursor = *frame_variable(gen, machine->cursor);
    Value *is_null =
        named(build_compare(&gen->at, ICMP_EQ, cursor, constant_zero(gen->module, gen->pointer)), "tobool");
    return array_load(gen, machine->line, build_select(&gen->at, is_null, machine->line_base, cursor));
}

static void observe_state(Gen *gen, const StateMachine *machine) {
    Value *values[] = {*frame_variable(gen, machine->state), *frame_variable(gen, machine->old), NULL};
    if (machine->cursor)
        values[2] = read_cursor(gen, machine);
    code_observe_all(gen, values, machine->cursor ? 3 : 2);
}

static void build_state_machine(Gen *gen, Sizes sizes) {
    Frame frame;
    frame_open(gen, &frame, true);
    StateMachine machine = {0};
    Cases cases = draw_cases(gen, sizes.fan_in);
    uint32_t gap = gen->is_subject && gen_percent(gen, 60) ? 30 : 1;
    for (uint32_t i = 0, key = 0; i < cases.keys; i++, key += gen_skewed(gen, 1, gap))
        VECTOR_PUSH(gen->arena, machine.keys, key);
    machine.state = frame_add(gen, input_selector(gen, "ch", machine.keys.items, cases.keys), "last.1", true);
    machine.old = frame_add(gen, gen_int(gen, gen->i32, 0), "oldc.1", true);
    if (gen_has(gen, FEATURE_POINTERS) && gen_percent(gen, 85))
        add_cursor(gen, &machine);
    frame_add_passengers(gen, 2);
    LoopPlan plan = {input_between(gen, "rep", gen->i32, 2, 6),
                     gen_int(gen, gen->i32, 0),
                     -1,
                     ICMP_SGT,
                     .trips = 2,
                     .header = "while.body",
                     .exit = "while.end",
                     .counter_name = "dec.in",
                     .next_name = "dec"};
    CountedLoop loop;
    loop_begin(gen, &loop, plan);
    observe_state(gen, &machine);
    machine.backedge = join_new(gen, "while.cond.backedge");
    machine.backedge.suffix = ".be";
    machine.backedge.every_variable = true;
    build_cases(gen, &machine, cases);
    join_enter(gen, &machine.backedge);
    loop_end(gen, &loop);
    if (machine.cursor)
        *frame_variable(gen, machine.cursor) = read_cursor(gen, &machine);
    frame_close(gen);
}

const Shape shape_state_machine = {
    .name = "state-machine",
    .summary = "a switch in a loop whose cases meet at a .backedge block, for jump threading and spill placement",
    .sizes = {[SIZE_FAN_IN] = {2, 1000000, 7, 20}},
    .native = FEATURE_SET(DUPLICATE_EDGES) | FEATURE_SET(CRITICAL_EDGES) | FEATURE_SET(POINTERS) |
              FEATURE_SET(CONSTANT_EXPRESSIONS) | FEATURE_SET(LCSSA),
    .rows = 8,
    .weight = 5,
    .heaviest = 14,
    .function_name = "edit_line",
    .build = build_state_machine,
};
