#include "core/ir/library.h"

typedef enum { MATCH_WHOLE, MATCH_PREFIX, MATCH_MATH /* with the suffix of any float type, or as a vector's */ } Match;

enum { ANY = LIBRARY_ANY_PARAMETERS };

/* Covers LLVM's TargetLibraryInfo and RuntimeLibcalls; a test compares it with their tables. The first match counts. */
static const struct {
    LibraryRole role;
    Match match;
    uint32_t parameter_count; /* a compiler takes a function with any other number for the program's own */
    const char *names;
} table[] = {
    {LIBRARY_RUNTIME, MATCH_PREFIX, ANY, "__ . # @@ _Unwind_ _IO_ _ITM_ _Q_ _Qp_ _SDA _dl_ _rest _save"},
    {LIBRARY_RUNTIME, MATCH_WHOLE, ANY,
     " abort bcmp bzero calloc free malloc memchr memcmp memcpy memmove memset realloc strlen wcslen data_start environ"
     " program_invocation_name program_invocation_short_name _DYNAMIC _GLOBAL_OFFSET_TABLE_ _alldiv _allmul _alloca"
     " _allrem _aulldiv _aullrem _chkstk _edata _end _environ _etext _fini _gp _gp_disp _init _initialize _mcount"
     " _start "},
    {LIBRARY_RUNTIME, MATCH_MATH, ANY, " copysign fabs fma fmax fmin fmod ldexp trunc "},
    {LIBRARY_KNOWN, MATCH_MATH, ANY,
     " acos acosh asin asinh atan atan2 atanh cabs cbrt ceil cos cosh erf exp exp10 exp2 expm1 fdim floor fmaximum"
     " fmaximum_num fminimum fminimum_num frexp hypot ilogb llrint llround log log10 log1p log2 logb lrint lround modf"
     " nan nearbyint nextafter nexttoward pow remainder remquo rint round roundeven scalbln scalbn sin sincos sincospi"
     " sinh sqrt tan tanh tgamma "},
    {LIBRARY_KNOWN, MATCH_WHOLE, 0, " _ZSt9terminatev fork getchar getchar_unlocked tmpfile tmpfile64 "},
    {LIBRARY_KNOWN, MATCH_WHOLE, 1,
     " _Exit abs atexit atof atoi atol atoll clearerr closedir ctermid exit fclose feof ferror fflush ffs ffsl ffsll"
     " fgetc fgetc_unlocked fileno flockfile fls flsl flsll ftell ftello ftello64 ftrylockfile funlockfile getc"
     " getc_unlocked getenv getpwnam gets htonl htons isascii isdigit labs llabs mktime ntohl ntohs opendir pclose"
     " perror putchar putchar_unlocked puts pvalloc remove rewind rmdir strdup system times toascii uname unlink"
     " unsetenv valloc vec_free vec_malloc "},
    {LIBRARY_KNOWN, MATCH_WHOLE, 2,
     " access aligned_alloc chmod execv execvp fdopen fgetpos fopen fopen64 fputc fputc_unlocked fputs fputs_unlocked"
     " fsetpos fstat fstat64 fstatvfs fstatvfs64 getitimer getlogin_r gettimeofday lstat lstat64 memalign mkdir popen"
     " putc putc_unlocked reallocf realpath rename setbuf stat stat64 statvfs statvfs64 stpcpy strcasecmp strcat"
     " strchr strcmp strcoll strcpy strcspn strndup strnlen strpbrk strrchr strspn strstr strtod strtof strtok"
     " strtold ungetc utime utimes vec_calloc vec_realloc vprintf vscanf "},
    {LIBRARY_KNOWN, MATCH_WHOLE, 3,
     " bcopy chown execvP execve execvpe fgets fgets_unlocked fseek fseeko fseeko64 lchown mempcpy memrchr"
     " posix_memalign read readlink reallocarray setitimer stpncpy strlcat strlcpy strncasecmp strncat strncmp"
     " strncpy strtok_r strtol strtoll strtoul strtoull strxfrm vfprintf vfscanf vsprintf vsscanf write "},
    {LIBRARY_KNOWN, MATCH_WHOLE, 4,
     " fread fread_unlocked fwrite fwrite_unlocked memccpy pread pwrite qsort setvbuf vsnprintf "},
    {LIBRARY_KNOWN, MATCH_WHOLE, ANY,
     " _exit emscripten_return_address execl execle execlp fegetenv fegetmode fesetenv fesetmode fiprintf fprintf"
     " fscanf iprintf mcount open open64 printf scanf siprintf snprintf sprintf sscanf "},
    {LIBRARY_KNOWN, MATCH_PREFIX, ANY,
     "_Znw _Zna _Zdl _Zda _ZGV ??2 ??3 ??_U ??_V Sleef_ _simd_ amd_vr armpl_ hexagon_memcpy_ memset_pattern objc_"},
};

static bool has_prefix(Span name, const char *prefixes) {
    for (const char *at = prefixes; (at = strchr(at, name.data[0])); at++) {
        size_t length = at == prefixes || at[-1] == ' ' ? strcspn(at, " ") : 0;
        if (length && length <= name.length && memcmp(at, name.data, length) == 0)
            return true;
    }
    return false;
}

static bool is_math(Span name, const char *stems) {
    static const char *const suffixes[] = {"", "f", "l", "f128"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (span_ends_with(name, suffixes[i]) &&
            span_is_listed(span_slice(name, 0, name.length - strlen(suffixes[i])), stems))
            return true;
    return name.data[0] == 'v' && span_ends_with(name, "f") &&
           span_is_listed(span_slice(name, 1, name.length - 1), stems);
}

LibraryRole library_role(Span name, uint32_t parameter_count) {
    if (span_starts_with(name, "\1")) /* asks for the rest as it is, with no mangling */
        name = span_slice(name, 1, name.length);
    for (size_t i = 0; name.length && name.data[0] && i < COUNT_OF(table); i++)
        if (table[i].match == MATCH_PREFIX ? has_prefix(name, table[i].names)
            : table[i].match == MATCH_MATH ? is_math(name, table[i].names)
                                           : span_is_listed(name, table[i].names))
            return table[i].parameter_count == ANY || parameter_count == ANY ||
                           table[i].parameter_count == parameter_count
                       ? table[i].role
                       : LIBRARY_NONE;
    return LIBRARY_NONE;
}

bool *library_find_routines(Arena *arena, const Module *module) {
    bool *found = ARENA_ARRAY(arena, bool, module->functions.count);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        const Value *personality = function->personality;
        if (personality && personality->kind == CONSTANT_EXPRESSION) /* a cast of typed pointers */
            personality = instruction_operand(as_constant(personality)->expression, 0);
        if (personality && personality->kind == VALUE_FUNCTION)
            found[personality->id] = true;
        found[i] |= function->first && library_claims(function);
    }
    return found;
}
