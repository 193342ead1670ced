#include "core/interpreter/portable/machine.h"

const Machine machine_table[MACHINE_COUNT] = {
    {8, 8, 8, 16, 16}, /* x86-64, AArch64, RISC-V 64, PowerPC 64, MIPS64, LoongArch */
    {4, 4, 4, 4, 8},   /* the least of each */
    {4, 8, 8, 8, 8},   /* ARM */
    {4, 8, 8, 8, 16},  /* RISC-V 32, MIPS, PowerPC 32 */
    {4, 8, 8, 16, 16}, /* wasm32 */
    {4, 4, 4, 16, 16}, /* i686 */
    {4, 4, 4, 4, 16},  /* i686 before LLVM 18 */
    {8, 8, 8, 8, 8},   /* SystemZ */
    {8, 8, 8, 8, 16},  /* x86-64 before LLVM 18 */
    {8, 4, 8, 4, 16},  /* LLVM's default, which opt uses when it has no other */
};

static bool is_known_architecture(Span triple) {
    static const char *const prefixes[] = {"x86_64", "i386",    "i486", "i586",  "i686", "aarch64",   "arm",  "thumb",
                                           "riscv",  "powerpc", "ppc",  "s390x", "mips", "loongarch", "wasm", "sparc"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (span_starts_with(triple, prefixes[i]))
            return true;
    return !triple.length;
}

/* False unless `bits` is a power of two from `least` to `most`. */
static bool take_bytes(uint8_t *field, uint64_t bits, uint64_t least, uint64_t most) {
    *field = (uint8_t)(bits / 8);
    return bits >= least && bits <= most && !(bits & (bits - 1));
}

static uint64_t next_number(Span *rest) {
    Span field;
    uint64_t number;
    return span_next_field(rest, ':', &field) && span_to_number(field, &number) ? number : 0;
}

/* A part such as "i64:32:64": what it describes, the alignment that the ABI asks, and the preferred one. */
static bool read_part(Span rest, Machine *machine) {
    Span name = {0};
    span_next_field(&rest, ':', &name);
    uint64_t bits = next_number(&rest), second = next_number(&rest), size = 0;
    if (span_is(name, "p") || span_is(name, "p0")) {
        next_number(&rest);
        return take_bytes(&machine->pointer_size, bits, 32, 64) && second == bits &&
               (!rest.length || next_number(&rest) == bits);
    }
    if (span_is(name, "i64") || span_is(name, "f64"))
        return take_bytes(name.data[0] == 'i' ? &machine->i64_alignment : &machine->double_alignment, bits, 32, 64) &&
               (bits == 64 || second >= 64);
    if (span_is(name, "i128") || span_is(name, "v128"))
        return take_bytes(name.data[0] == 'i' ? &machine->i128_alignment : &machine->v128_alignment, bits, 32, 128);
    if (span_is_listed(name, " i1 a a0 "))
        return bits <= 8;
    if (span_is_listed(name, " i8 i16 i32 f16 f32 v16 v32 v64 v256 v512 v1024 "))
        return span_to_number(span_slice(name, 1, name.length), &size) && bits == size;
    /* Byte order, mangling, native widths, the stack, functions, and address spaces and floats that are not run. */
    return span_is_listed(name, " e E m f80 f128 s0 A0 P0 G0 ") || (name.length > 1 && strchr("nSFp", name.data[0]));
}

Span machine_of_module(const Module *module, Machine *machine) {
    *machine = machine_table[MACHINE_COUNT - 1];
    machine->i128_alignment = 0;
    for (Span rest = module->data_layout, part; span_next_field(&rest, '-', &part);)
        if (!read_part(part, machine))
            return part.length ? part : module->data_layout;
    if (!machine->i128_alignment)
        machine->i128_alignment = machine->i64_alignment;
    return is_known_architecture(module->triple) ? (Span){0} : module->triple;
}
