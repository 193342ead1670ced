#include "harness/catalog/emulators.h"

#define START_AARCH64 "bl main; mov x8, #93; svc #0;"
#define START_ARM "bl main; movs r7, #1; svc #0;"
#define START_RISCV "call main; li a7, 93; ecall;"
#define START_MIPS(exit) "addiu $sp, $sp, -32; jal main; nop; move $4, $2; li $2, " exit "; syscall;"

/* Half and bfloat are left out where even moving one calls a conversion routine. */
const Emulator emulator_table[] = {
    {"aarch64", "aarch64-unknown-linux-gnu", "qemu-aarch64", 64, 8, 14, "",
     "-mcpu=[cortex-a53|cortex-a57|neoverse-n1|apple-m1]|-mattr=+sve[|2]", "-cpu max", START_AARCH64, 0},
    {"aarch64-be", "aarch64_be-unknown-linux-gnu", "qemu-aarch64_be", 64, 1, 14, "", "-mcpu=cortex-a57", NULL,
     START_AARCH64, NO_SMALL_FLOATS},
    {"arm", "armv7a-unknown-linux-gnueabihf", "qemu-arm", 32, 2, 14, "-mcpu=cortex-a15", "", NULL, START_ARM,
     NO_SMALL_FLOATS},
    {"thumb", "thumbv7a-unknown-linux-gnueabihf", "qemu-arm", 32, 2, 14, "-mcpu=cortex-a15", "", NULL, START_ARM,
     NO_SMALL_FLOATS},
    {"riscv64", "riscv64-unknown-linux-gnu", "qemu-riscv64", 64, 6, 15, "-mattr=+m,+a,+f,+d,+c",
     "-mattr=[+v|+zba,+zbb,+zbs|+v,+zba,+zbb]", "-cpu rv64,v=true,vext_spec=v1.0", START_RISCV, NO_SMALL_FLOATS},
    {"riscv32", "riscv32-unknown-linux-gnu", "qemu-riscv32", 32, 3, 15, "-mattr=+m,+a,+f,+d,+c",
     "-mattr=+zba,+zbb,+zbs", NULL, START_RISCV, NO_SMALL_FLOATS},
    {"ppc64le", "powerpc64le-unknown-linux-gnu", "qemu-ppc64le", 64, 3, 14, "", "-mcpu=pwr[8|9]", "-cpu power9",
     "lis 2, .TOC.@ha; addi 2, 2, .TOC.@l; stdu 1, -128(1); bl main; nop; li 0, 1; sc;", NO_SMALL_FLOATS},
    {"ppc", "powerpc-unknown-linux-gnu", "qemu-ppc", 32, 1, 14, "", "", NULL, "stwu 1, -32(1); bl main; li 0, 1; sc;",
     NO_SMALL_FLOATS},
    {"s390x", "s390x-unknown-linux-gnu", "qemu-s390x", 64, 3, 18, "-mcpu=z13", "", NULL,
     "aghi %r15, -160; brasl %r14, main; svc 1;", NO_SMALL_FLOATS},
    {"mips", "mips-unknown-linux-gnu", "qemu-mips", 32, 1, 14, "-mattr=+noabicalls", "-mcpu=mips32r2", NULL,
     START_MIPS("4001"), NO_SMALL_FLOATS},
    {"mipsel", "mipsel-unknown-linux-gnu", "qemu-mipsel", 32, 1, 14, "-mattr=+noabicalls", "-mcpu=mips32r2", NULL,
     START_MIPS("4001"), NO_SMALL_FLOATS},
    {"mips64el", "mips64el-unknown-linux-gnuabi64", "qemu-mips64el", 64, 1, 14, "-mattr=+noabicalls", "-mcpu=mips64r2",
     NULL, "jal main; nop; move $4, $2; li $2, 5058; syscall;", NO_SMALL_FLOATS},
    {"loongarch64", "loongarch64-unknown-linux-gnu", "qemu-loongarch64", 64, 3, 18, "-mattr=+d,-lsx", "", NULL,
     "bl main; ori $a7, $zero, 93; syscall 0;", NO_SMALL_FLOATS},
    {"i686", "i686-unknown-linux-gnu", "qemu-i386", 32, 3, 14, "-mattr=+sse2", "-mcpu=[pentium4|atom|nehalem]",
     "-cpu max", "call main; movl %eax, %ebx; movl $1, %eax; int $0x80;", NO_SMALL_FLOATS},
};
const size_t emulator_count = COUNT_OF(emulator_table);
