/* Bitcasts that change the number of lanes, whose result may depend on the byte order. */
#include "core/interpreter/portable/cell.h"

static uint32_t lane_count(const Type *type) { return type->kind == TYPE_VECTOR ? (uint32_t)type->count : 1; }

/* The `width` bits from `start` of the integer that the lanes make, with lane 0 lowest or, if `reversed`, highest. */
static Cell gather(const Cell *lanes, Type *type, bool reversed, uint32_t start, uint32_t width) {
    const Type *scalar = type_scalar(type);
    Wide bits = 0;
    uint32_t doubts = 0;
    for (uint32_t done = 0; done < width;) {
        uint32_t index = (start + done) / scalar->bits, skipped = (start + done) % scalar->bits;
        const Cell *lane = &lanes[reversed ? lane_count(type) - 1 - index : index];
        doubts |= lane->doubts | (type_is_float(scalar) && float_is_nan(lane, scalar->kind) ? DOUBT_UNPORTABLE : 0);
        bits |= cell_bits(lane, scalar->bits) >> skipped << done;
        done += scalar->bits - skipped;
    }
    return doubts ? cell_in_doubt(doubts) : cell_of(bits & wide_mask(width));
}

void cells_regroup(const Cell *from, Type *from_type, Cell *to, Type *to_type) {
    uint32_t count = lane_count(to_type), width = type_scalar(to_type)->bits;
    for (uint32_t i = 0; i < count; i++) {
        Cell big = gather(from, from_type, true, (count - 1 - i) * width, width);
        Cell little = gather(from, from_type, false, i * width, width);
        to[i] = little.low == big.low && little.high == big.high ? little : cell_in_doubt(DOUBT_UNPORTABLE);
    }
}
