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

const IntrinsicInfo intrinsic_table[INTRINSIC_UNKNOWN] = {
    {"", SIGNATURE_OTHER},
#define INTRINSIC(id, name, signature) {name, signature},
#include "core/ir/intrinsics.def"
#undef INTRINSIC
};

/* True for "" and for suffixes such as ".v4i32.p0". A word without a digit (".inline") names another intrinsic. */
static bool only_type_suffixes(Span rest) {
    Span word;
    if (span_next_field(&rest, '.', &word) && word.length)
        return false;
    while (span_next_field(&rest, '.', &word)) {
        bool has_digit = false;
        for (size_t i = 0; i < word.length; i++)
            has_digit |= word.data[i] >= '0' && word.data[i] <= '9';
        if (!has_digit)
            return false;
    }
    return true;
}

Intrinsic intrinsic_named(Span name) {
    if (!span_starts_with(name, "llvm."))
        return INTRINSIC_NONE;
    name = span_slice(name, strlen("llvm."), name.length);
    for (Intrinsic id = INTRINSIC_NONE + 1; id < INTRINSIC_UNKNOWN; id++) {
        const char *stem = intrinsic_table[id].name;
        if (span_starts_with(name, stem) && only_type_suffixes(span_slice(name, strlen(stem), name.length)))
            return id;
    }
    return INTRINSIC_UNKNOWN;
}
