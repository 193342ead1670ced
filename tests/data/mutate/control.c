/* A program whose output depends on control flow that a careless mutation would break. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef int Lanes __attribute__((vector_size(16)));
static volatile int input = 7;
static jmp_buf landing;

static int interpret(const char *program) {
    static const void *const handlers[] = {&&add, &&twice, &&stop};
    int total = input;
    goto *handlers[*program++ - 'a'];
add:
    total += 3;
    goto *handlers[*program++ - 'a'];
twice:
    total *= 2;
    goto *handlers[*program++ - 'a'];
stop:
    return total;
}

__attribute__((noinline)) static unsigned count_down(unsigned left, unsigned total) {
    if (left == 0)
        return total;
    __attribute__((musttail)) return count_down(left - 1, total * 3 + left);
}

__attribute__((noinline)) static void leave(int code) { longjmp(landing, code); }

__attribute__((noinline)) static int come_back(int kept) {
    volatile int visits = 0;
    int product = kept * input;
    if (setjmp(landing) < 3)
        leave(++visits);
    return product + visits;
}

__attribute__((noinline)) static int sum_of_rows(int rows) {
    int total = 0;
    for (int row = 1; row <= rows; row++) {
        int cells[row], fixed[4] = {row, 2, 3, 4};
        for (int i = 0; i < row; i++)
            cells[i] = i * fixed[i % 4];
        total += cells[row / 2] + cells[row - 1];
    }
    return total;
}

__attribute__((noinline)) static long double mean(int count, ...) {
    va_list numbers;
    long double total = 0;
    va_start(numbers, count);
    for (int i = 0; i < count; i++)
        total += i % 2 ? va_arg(numbers, double) : va_arg(numbers, int);
    va_end(numbers);
    return total / count;
}

__attribute__((noinline)) static unsigned scan(const char *text) {
    unsigned words = 0, digits = 1, first = 1, second = 2;
    Lanes lanes = {1, 2, 3, 4};
    for (size_t i = 0; i < strlen(text); i++) {
        switch (text[i]) {
        case ' ':
        case ',': words++; continue;
        case '0':
        case '1':
        case '2': digits = digits * 3 + (unsigned)text[i] % 5; break;
        case '!': goto done;
        default: lanes += lanes >> 1; break;
        }
        unsigned old = first;
        first = second;
        second = old;
    }
done:
    return words * 1000 + digits + first * 7 + second + (unsigned)lanes[input % 4];
}

static int jump_in_assembly(int value) {
    __asm__ goto("" : "+r"(value) : : : away);
    return value + 1;
away:
    return -1;
}

int main(void) {
    printf("%d %u %d\n", interpret("abbabc"), count_down(100000u * (unsigned)input, 1), come_back(input));
    printf("%d %.3Lf %u\n", sum_of_rows(input + 5), mean(4, input, 2.5, 3, 0.25), scan("one 12, two 201 end! no"));
    printf("%d\n", jump_in_assembly(input));
    return 0;
}
