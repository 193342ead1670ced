#include "harness/targets/runtime.h"

#include "core/base/buffer.h"

/* Sizes are taken as pointers, whose width is right on every machine. The loops are volatile so that
 * none becomes a call to itself. */
static const char memory_routines[] = "define ptr @memmove(ptr %to, ptr %from, ptr %size) {\n"
                                      "entry:\n"
                                      "  %count = ptrtoint ptr %size to i32\n"
                                      "  %forwards = icmp ult ptr %to, %from\n"
                                      "  br label %test\n"
                                      "test:\n"
                                      "  %done = phi i32 [ 0, %entry ], [ %next, %copy ]\n"
                                      "  %more = icmp ult i32 %done, %count\n"
                                      "  br i1 %more, label %copy, label %end\n"
                                      "copy:\n"
                                      "  %next = add i32 %done, 1\n"
                                      "  %mirror = sub i32 %count, %next\n"
                                      "  %at = select i1 %forwards, i32 %done, i32 %mirror\n"
                                      "  %source = getelementptr i8, ptr %from, i32 %at\n"
                                      "  %place = getelementptr i8, ptr %to, i32 %at\n"
                                      "  %byte = load volatile i8, ptr %source\n"
                                      "  store volatile i8 %byte, ptr %place\n"
                                      "  br label %test\n"
                                      "end:\n"
                                      "  ret ptr %to\n"
                                      "}\n"
                                      "define ptr @memcpy(ptr %to, ptr %from, ptr %size) {\n"
                                      "  %same = call ptr @memmove(ptr %to, ptr %from, ptr %size) nobuiltin\n"
                                      "  ret ptr %to\n"
                                      "}\n"
                                      "define ptr @memset(ptr %to, i32 %value, ptr %size) {\n"
                                      "entry:\n"
                                      "  %count = ptrtoint ptr %size to i32\n"
                                      "  %byte = trunc i32 %value to i8\n"
                                      "  br label %test\n"
                                      "test:\n"
                                      "  %done = phi i32 [ 0, %entry ], [ %next, %fill ]\n"
                                      "  %more = icmp ult i32 %done, %count\n"
                                      "  br i1 %more, label %fill, label %end\n"
                                      "fill:\n"
                                      "  %next = add i32 %done, 1\n"
                                      "  %place = getelementptr i8, ptr %to, i32 %done\n"
                                      "  store volatile i8 %byte, ptr %place\n"
                                      "  br label %test\n"
                                      "end:\n"
                                      "  ret ptr %to\n"
                                      "}\n"
                                      "define void @_Unwind_Resume(ptr %exception) {\n"
                                      "  unreachable\n"
                                      "}\n"
                                      "define void @__aeabi_unwind_cpp_pr0() {\n"
                                      "  unreachable\n"
                                      "}\n"
                                      "@__aeabi_unwind_cpp_pr1 = alias void (), ptr @__aeabi_unwind_cpp_pr0\n";

/* llc expands wide division in line when asked to, so a routine can be the bare instruction. Shifts are expanded
 * unless a function is optimised for size. */
static const struct {
    const char *name, *operation;
    bool shifts;
} arithmetic_routines[] = {
    {"udiv", "udiv", false}, {"div", "sdiv", false}, {"umod", "urem", false}, {"mod", "srem", false},
    {"ashl", "shl", true},   {"lshr", "lshr", true}, {"ashr", "ashr", true},
};

static void write_arithmetic(Buffer *out, char mode, unsigned width) {
    for (size_t index = 0; index < COUNT_OF(arithmetic_routines); index++) {
        bool shifts = arithmetic_routines[index].shifts;
        buffer_printf(out, "define i%u @__%s%ci3(i%u %%a, i%u %%%s) {\n", width, arithmetic_routines[index].name, mode,
                      width, shifts ? 32 : width, shifts ? "count" : "b");
        if (shifts)
            buffer_printf(out, "  %%b = zext i32 %%count to i%u\n", width);
        buffer_printf(out, "  %%c = %s i%u %%a, %%b\n  ret i%u %%c\n}\n", arithmetic_routines[index].operation, width,
                      width);
    }
}

/* ARM's routines give the quotient and the remainder together. */
static void write_division_pair(Buffer *out, const char *name, const char *quotient, const char *remainder) {
    buffer_printf(out,
                  "define { i64, i64 } @%s(i64 %%a, i64 %%b) {\n"
                  "  %%q = call i64 @%s(i64 %%a, i64 %%b)\n"
                  "  %%r = call i64 @%s(i64 %%a, i64 %%b)\n"
                  "  %%half = insertvalue { i64, i64 } zeroinitializer, i64 %%q, 0\n"
                  "  %%pair = insertvalue { i64, i64 } %%half, i64 %%r, 1\n"
                  "  ret { i64, i64 } %%pair\n"
                  "}\n",
                  name, quotient, remainder);
}

/* WebAssembly calls it for the high half of a 64-bit product. It shifts and adds, which no pass turns back into a call.
 */
static const char wide_product[] = "define i128 @__multi3(i128 %a, i128 %b) {\n"
                                   "entry:\n"
                                   "  br label %loop\n"
                                   "loop:\n"
                                   "  %sum = phi i128 [ 0, %entry ], [ %next, %loop ]\n"
                                   "  %term = phi i128 [ %a, %entry ], [ %twice, %loop ]\n"
                                   "  %bits = phi i128 [ %b, %entry ], [ %rest, %loop ]\n"
                                   "  %odd = trunc i128 %bits to i1\n"
                                   "  %part = select i1 %odd, i128 %term, i128 0\n"
                                   "  %next = add i128 %sum, %part\n"
                                   "  %twice = shl i128 %term, 1\n"
                                   "  %rest = lshr i128 %bits, 1\n"
                                   "  %more = icmp ne i128 %rest, 0\n"
                                   "  br i1 %more, label %loop, label %done\n"
                                   "done:\n"
                                   "  ret i128 %next\n"
                                   "}\n";

const char *runtime_text(Arena *arena, const char *start, RuntimeArithmetic arithmetic) {
    Buffer out = {0};
    if (start)
        buffer_printf(&out, "module asm \".text; .globl _start; .type _start, %%function; _start: %s\"\n", start);
    buffer_puts(&out, memory_routines);
    if (arithmetic == RUNTIME_WASM)
        buffer_puts(&out, wide_product);
    if (arithmetic == RUNTIME_128_BITS)
        write_arithmetic(&out, 't', 128);
    if (arithmetic == RUNTIME_64_BITS || arithmetic == RUNTIME_ARM)
        write_arithmetic(&out, 'd', 64);
    if (arithmetic == RUNTIME_ARM) {
        write_division_pair(&out, "__aeabi_uldivmod", "__udivdi3", "__umoddi3");
        write_division_pair(&out, "__aeabi_ldivmod", "__divdi3", "__moddi3");
    }
    return buffer_take(arena, &out).data;
}

const char runtime_wasm_script[] =
    "const bytes = require(\"fs\").readFileSync(process.argv[2]);\n"
    "const { exports: program } = new WebAssembly.Instance(new WebAssembly.Module(bytes));\n"
    "try {\n"
    "  process.exitCode = program.main(0, 0) ? 42 : 0;\n"
    "} catch (error) {\n"
    "  console.error(String(error));\n"
    "  process.exitCode = error instanceof WebAssembly.RuntimeError ? 42 : 1;\n"
    "}\n";

const char runtime_wasm_shell_script[] =
    "const bytes = read((globalThis.scriptArgs || globalThis.arguments)[0], \"binary\");\n"
    "const { exports: program } = new WebAssembly.Instance(new WebAssembly.Module(bytes));\n"
    "try {\n"
    "  print(program.main(0, 0) ? 42 : 0);\n"
    "} catch (error) {\n"
    "  print(error instanceof WebAssembly.RuntimeError ? 42 : \"error: \" + error);\n"
    "}\n";
