// A program whose output depends on unwinding, destructors and a coroutine. It uses no header but the coroutine's, so
// that it also compiles for Windows, where exceptions are funclets.
extern "C" int printf(const char *, ...);
#ifndef _WIN32
#include <coroutine>
#endif

static volatile int input = 5;
static unsigned trace = 1;

struct Guard {
    unsigned mark;
    ~Guard() { trace = trace * 31 + mark; }
};

struct Failure {
    int code;
    virtual ~Failure() { trace += 7; }
    explicit Failure(int given) : code(given) {}
};

__attribute__((noinline)) static int risky(int value) {
    Guard guard{unsigned(value)};
    if (value % 3 == 0)
        throw Failure(value);
    if (value % 7 == 0)
        throw value;
    return value * 2;
}

__attribute__((noinline)) static int nested(int limit) {
    int total = 0, last = 1;
    for (int i = 1; i < limit; i++) {
        Guard outer{unsigned(total)};
        try {
            try {
                last = risky(i);
                Guard inner{3};
                total += risky(last + i + 1);
            } catch (const Failure &failure) {
                total += failure.code + last;
                if (total % 2)
                    throw;
            }
        } catch (int number) {
            total -= number;
        } catch (...) {
            total ^= last;
        }
    }
    return total;
}

#ifndef _WIN32
struct Numbers {
    struct promise_type {
        int current;
        Numbers get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int value) {
            current = value;
            return {};
        }
        void return_void() {}
        void unhandled_exception() { trace += 11; }
    };
    std::coroutine_handle<promise_type> handle;
};

static Numbers doubled(int limit) {
    for (int i = 1; i < limit; i++)
        co_yield risky(i);
}

static void drain(Numbers numbers) {
    for (numbers.handle.resume(); !numbers.handle.done(); numbers.handle.resume())
        printf("%d\n", numbers.handle.promise().current);
    numbers.handle.destroy();
}
#endif

int main() {
    printf("%d\n", nested(input * 6));
#ifndef _WIN32
    drain(doubled(input));
#endif
    printf("%u\n", trace);
}
