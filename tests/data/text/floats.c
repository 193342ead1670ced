/* Floats of every type and kind, for a compiler to print. It needs no headers. */
typedef float Floats __attribute__((vector_size(16)));

#define TABLE(Type, name, suffix, least)                                                                               \
    Type name[] = {                                                                                                    \
        0.1##suffix,     -2.7e3##suffix,   1.0##suffix / 3,   -0.0##suffix,       least,                               \
        __builtin_inf(), -__builtin_inf(), __builtin_nan(""), -__builtin_nan(""), __builtin_nan("0x7000000000000")};   \
    Type name##_least(const Type *values, int count) {                                                                 \
        Type best = __builtin_inf();                                                                                   \
        for (int i = 0; i < count; i++)                                                                                \
            best = values[i] * 0.3##suffix < best ? values[i] + (Type)i : best;                                        \
        return count ? best : (Type)__builtin_nan("");                                                                 \
    }

#if __clang_major__ >= 17 /* the linter is older than these types */
TABLE(_Float16, halves, F16, 0x1p-24F16)
TABLE(__bf16, brains, F, 0x1p-133F)
#endif
TABLE(float, singles, F, 0x1p-149F)
TABLE(double, doubles, , 0x1p-1074)
TABLE(long double, longs, L, __LDBL_DENORM_MIN__)
#ifdef __SIZEOF_FLOAT128__
TABLE(__float128, quads, Q, 0x1p-16494Q)
#endif

float signalling = __builtin_nansf("5");

Floats scale(Floats lanes, int count) {
    for (int i = 0; i < count; i++)
        lanes = lanes * 0.1F + (Floats){0.7F, __builtin_inff(), -1e-40F, 3};
    return lanes;
}
