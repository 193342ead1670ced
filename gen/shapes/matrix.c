/* A tight nest of two or three loops over an array taken as a matrix: what interchange, flattening, unroll-and-jam
 * and fusion look for, with a reduction whose phis run through every level. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/shapes/shapes.h"

enum { MOST_LEVELS = 3 };

typedef struct {
    CountedLoop loops[MOST_LEVELS];
    uint32_t depth, side;
    Type *index_type;
    Array *array;
} Matrix;

/* Two of the counters pick the row and the column, in either order, and the access may be a little off. */
static Value *cell_address(Gen *gen, const Matrix *matrix, const Array *array) {
    uint32_t first = gen_below(gen, matrix->depth),
             second = (first + 1 + gen_below(gen, matrix->depth - 1)) % matrix->depth;
    Value *row = matrix->loops[first].counter, *column = matrix->loops[second].counter;
    if (gen_percent(gen, 25))
        column = build_binary_int(&gen->at, OP_ADD, column, gen_between(gen, 1, 3));
    if (gen_percent(gen, 15))
        return array_address(gen, array, NULL, column);
    if (gen_percent(gen, 50)) {
        Value *start = build_binary_int(&gen->at, OP_MUL, row, matrix->side);
        return array_address(gen, array, NULL, build_binary(&gen->at, OP_ADD, start, column));
    }
    Type *row_type = type_array(&gen->module->types, array->element, matrix->side);
    return array_address(gen, array, build_element_pointer(&gen->at, row_type, &array->global->value, row), column);
}

static void build_cell(Gen *gen, const Matrix *matrix) {
    const Array *source = gen_percent(gen, 50) ? matrix->array : array_of(gen, matrix->array->element);
    Value *term = code_keep(gen, array_load(gen, source, cell_address(gen, matrix, source)));
    for (uint32_t i = 1; i < gen->frame->variables.count; i++) {
        Value **total = frame_variable(gen, i);
        *total = gen_percent(gen, 75) ? build_binary(&gen->at, OP_ADD, *total, code_convert(gen, term, (*total)->type))
                                      : code_derive(gen, *total, 0);
        term = gen_percent(gen, 25) ? code_convert(gen, *total, term->type) : term;
    }
    if (gen->frame->variables.count == 1 || gen_percent(gen, 50)) {
        term = gen_percent(gen, 50) ? code_nudge(gen, term) : code_derive(gen, term, 0);
        array_store(gen, matrix->array, term, cell_address(gen, matrix, matrix->array));
    }
}

static void build_nest(Gen *gen, Matrix *matrix, Value *limit) {
    for (uint32_t level = 0; level < matrix->depth; level++) {
        LoopPlan plan = {gen_int(gen, matrix->index_type, 0),
                         limit,
                         1,
                         gen_percent(gen, 50) ? ICMP_NE : ICMP_SLT,
                         .trips = matrix->side,
                         .header = "nest",
                         .exit = "nest.latch"};
        plan.counter_name = level == 0 ? "i" : level == 1 ? "j" : "k";
        plan.next_name = gen_suffixed(gen, plan.counter_name, ".next");
        if (level && gen_percent(gen, 15)) /* triangular */
            plan.start = matrix->loops[level - 1].counter;
        loop_begin(gen, &matrix->loops[level], plan);
    }
    build_cell(gen, matrix);
    for (uint32_t level = matrix->depth; level-- > 0;) {
        loop_end(gen, &matrix->loops[level]);
        if (level && gen_percent(gen, 20))
            code_assign(gen, 1);
    }
}

static void build_matrix(Gen *gen, Sizes sizes) {
    Frame frame;
    frame_open(gen, &frame, false);
    for (uint32_t i = 1; i < sizes.phis; i++)
        frame_add(gen, code_operand(gen, code_element_type(gen, false), 0), "total", false);
    Matrix matrix = {.depth = gen_percent(gen, 80) ? 2 : MOST_LEVELS};
    matrix.side = matrix.depth == MOST_LEVELS ? 3 : gen->array_length > 64 && gen_percent(gen, 30) ? 8 : 4;
    matrix.index_type = gen_percent(gen, 60) ? gen->i64 : gen->i32;
    matrix.array = array_of(gen, code_element_type(gen, true));
    Value *limit = gen_percent(gen, 65) ? gen_int(gen, matrix.index_type, matrix.side)
                                        : input_between(gen, "side", matrix.index_type, 1, matrix.side);
    for (uint32_t count = gen_percent(gen, 25) ? 2 : 1; count; count--)
        build_nest(gen, &matrix, limit);
    frame_close(gen);
}

const Shape shape_matrix = {
    .name = "matrix",
    .sizes = {[SIZE_PHIS] = {1, 0, 3, 4}},
    .needs = FEATURE_SET(ARRAY_LOOPS),
    .weight = 10,
    .heaviest = 1,
    .function_name = "sweep",
    .build = build_matrix,
};
