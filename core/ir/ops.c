#include "core/ir/ops.h"

const Span flag_keywords[FLAG_BITS] = {
    SPAN_INIT("inbounds"), SPAN_INIT("nusw"), SPAN_INIT("nuw"),      SPAN_INIT("nsw"),      SPAN_INIT("exact"),
    SPAN_INIT("disjoint"), SPAN_INIT("nneg"), SPAN_INIT("samesign"), SPAN_INIT("reassoc"),  SPAN_INIT("nnan"),
    SPAN_INIT("ninf"),     SPAN_INIT("nsz"),  SPAN_INIT("arcp"),     SPAN_INIT("contract"), SPAN_INIT("afn"),
    SPAN_INIT("volatile"), SPAN_INIT("tail"), SPAN_INIT("musttail"),
};

const OpInfo op_table[OP_COUNT] = {
#define OP(id, keyword, class, flags) {SPAN_INIT(keyword), class, flags},
#include "core/ir/ops.def"
#undef OP
};

const Span predicate_keywords[PREDICATE_COUNT] = {
    SPAN_INIT("false"), SPAN_INIT("oeq"), SPAN_INIT("ogt"), SPAN_INIT("oge"),  SPAN_INIT("olt"), SPAN_INIT("ole"),
    SPAN_INIT("one"),   SPAN_INIT("ord"), SPAN_INIT("uno"), SPAN_INIT("ueq"),  SPAN_INIT("ugt"), SPAN_INIT("uge"),
    SPAN_INIT("ult"),   SPAN_INIT("ule"), SPAN_INIT("une"), SPAN_INIT("true"), SPAN_INIT("eq"),  SPAN_INIT("ne"),
    SPAN_INIT("ugt"),   SPAN_INIT("uge"), SPAN_INIT("ult"), SPAN_INIT("ule"),  SPAN_INIT("sgt"), SPAN_INIT("sge"),
    SPAN_INIT("slt"),   SPAN_INIT("sle"),
};

uint32_t predicate_outcomes(Predicate predicate) {
    static const uint8_t as_floats[] = {FCMP_OEQ, FCMP_ONE, FCMP_OGT, FCMP_OGE, FCMP_OLT,
                                        FCMP_OLE, FCMP_OGT, FCMP_OGE, FCMP_OLT, FCMP_OLE};
    return predicate < ICMP_EQ ? predicate : as_floats[predicate - ICMP_EQ];
}
