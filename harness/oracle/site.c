#include "harness/oracle/site.h"

#include "core/base/hash.h"
#include "harness/oracle/frames.h"
#include "harness/oracle/log.h"
#include "harness/oracle/signature.h"
#include "harness/oracle/stack_trace.h"

#include <ctype.h>

/* Short enough that a signature has room for the place after it. */
enum { MESSAGE_SIZE = 100 };

/* A crash's report, cut up around the words that a rule found in it. */
typedef struct {
    Arena *arena;
    const Evidence *evidence;
    const char *detail;
    Span before, line, after; /* the lines before the one that has the words, that one, and those after it */
    Span message;             /* the rest of that line */
} Report;

static Span last_line(Span text) {
    text = span_trim(text);
    const char *newline = text.length ? memrchr(text.data, '\n', text.length) : NULL;
    return newline ? span_between(newline + 1, span_end(text)) : text;
}

static Span base_name(Span path) { return span_find(path, "/") ? log_after_last(path, "/") : path; }

static bool is_in_file_name(char byte) { return isalnum((unsigned char)byte) || (byte && strchr("_-+.", byte)); }

/* The first "File.ext:LINE" in the text, without its directory; empty if there is none. */
static Span source_line(Span text) {
    for (size_t colon = 1; colon + 1 < text.length; colon++) {
        if (text.data[colon] != ':' || !isalpha((unsigned char)text.data[colon - 1]))
            continue;
        size_t start = colon, end = colon + 1;
        while (start && is_in_file_name(text.data[start - 1]))
            start--;
        while (end < text.length && isdigit((unsigned char)text.data[end]))
            end++;
        if (end > colon + 1 && span_find(span_slice(text, start, colon), "."))
            return span_slice(text, start, end);
    }
    return SPAN("");
}

static const char *general(const Report *report, Span message) {
    char text[MESSAGE_SIZE];
    message_generalise(message, text, sizeof text);
    return arena_string(report->arena, span_of(text));
}

/* Either may be empty. */
static const char *joined(const Report *report, const char *first, const char *between, Span second) {
    return arena_printf(report->arena, "%s%s%.*s", first, *first && second.length ? between : "", SPAN_ARGS(second));
}

static const char *titled(const Report *report, const char *title, Span message) {
    return joined(report, title, ": ", span_of(general(report, message)));
}

static Site site_at(const Report *report, const char *what, Span place) {
    return (Site){.description = joined(report, what, " at ", place)};
}

/* How a message opens: a title that ends in a colon, and two words, but never its last. What follows is often a name
 * from the case, which cannot be told from a word. */
static Span opening_of(const char *message) {
    const char *end = message + strcspn(message, " ");
    int words = end > message && end[-1] == ':' ? 2 : 1;
    for (; words && *end && strchr(end + 1, ' '); words--)
        end = strchr(end + 1, ' ');
    return span_between(message, end);
}

/* For a panic or an exception, whose message is put together as it is raised. */
static Site site_of_raise(const Report *report, const char *what, Span place) {
    Site site = site_at(report, what, place);
    if (place.length)
        site.identity = joined(report, arena_string(report->arena, opening_of(what)), " at ", place);
    return site;
}

/* A message names a function of the verifier well. In a pass it is mostly that of some inlined check, and would mislead
 * both the reader and --ignore. */
static Culprit culprit_of(const Report *report, const char *check) {
    Span recorded = report->evidence->backtrace;
    Span log = report->evidence->log;
    return frames_find_culprit(report->arena, recorded.length ? recorded : log_frames(log),
                               !span_find(log, "\tRunning pass "), check);
}

/* A check in a header, or in code that every pass calls, catches the mistakes of many callers. */
static Site site_of_check(const Report *report, const char *what, const char *function, Span place) {
    Span file = span_before(place, ":");
    bool in_header = span_ends_with(file, ".h") || span_ends_with(file, ".hpp");
    Culprit culprit = culprit_of(report, in_header ? function : "");
    bool is_shared = in_header || culprit.calls_shared_code;
    if (!is_shared && place.length)
        return site_at(report, joined(report, what, " in ", span_of(function)), place);
    Site site = site_at(report, joined(report, what, " ", span_of(culprit.description)), place);
    site.instruction = hash_bytes(culprit.location);
    return site;
}

/* "llc: /src/a.cpp:9: void f(): Assertion `x' failed." The condition is source text, so all of it is kept. */
static Site read_assertion(const Report *report) {
    const char *start = span_find(report->line, "Assertion ");
    Span words = span_before(span_between(start, span_end(report->line)), "' failed"),
         place = source_line(report->line);
    if (!span_starts_with(words, "Assertion `"))
        return site_of_check(report, general(report, words), "", place);
    Span prototype =
        place.length ? span_before(span_between(span_end(place), span_end(report->line)), ": Assertion") : place;
    words.length = words.length < MESSAGE_SIZE ? words.length : MESSAGE_SIZE;
    return site_of_check(report, arena_printf(report->arena, "%.*s' failed", SPAN_ARGS(words)),
                         function_plain_name(report->arena, prototype), place);
}

static Site read_unreachable(const Report *report) {
    return site_of_check(report, titled(report, "UNREACHABLE", last_line(report->before)), "",
                         source_line(report->line));
}

/* "/src/a.cpp:3:5: runtime error: signed integer overflow: 1 + 2147483647 cannot be represented". A program may carry
 * on after such a report, so of a run that failed the last one counts. */
static Site read_ubsan(const Report *report) {
    static const char words[] = ": runtime error: ";
    Span log = report->evidence->log;
    ProcessResult result = report->evidence->result;
    Span message = result.end == PROCESS_EXITED && !result.code ? log_after(log, words) : log_after_last(log, words);
    Span place = source_line(last_line(span_between(log.data, message.data)));
    return site_at(report, titled(report, "runtime error", span_before(span_before(message, ":"), " 0x")), place);
}

/* A stack, and then "SUMMARY: AddressSanitizer: heap-use-after-free /src/a.cpp:9 in f". */
static Site read_sanitizer(const Report *report) {
    Span log = report->evidence->log, summary = log_after_last(log, "SUMMARY: ");
    const char *heading = span_find(log, "==ERROR: ");
    if (!heading && span_find(log, ": runtime error: "))
        return read_ubsan(report);
    log = heading ? span_between(heading, span_end(log)) : log;
    const char *stack = span_find(log, "#0 ");
    Span frames = stack ? span_before(span_between(stack, span_end(log)), "\n\n") : SPAN("");
    Culprit culprit = frames_find_culprit(report->arena, frames, false, "");
    const char *what = general(report, span_before(span_before(span_before(summary, " /"), " ("), " in "));
    Span place = source_line(stack ? culprit.location : summary);
    Site site = site_at(report, joined(report, what, " ", span_of(culprit.description)), place);
    site.instruction = place.length ? 0 : hash_bytes(culprit.location);
    return site;
}

/* "panicked at src/a.rs:9:5:" with the message on the next line, or before Rust 1.73, "panicked at 'MESSAGE', PLACE".
 */
static Site read_rust(const Report *report) {
    bool is_quoted = span_starts_with(report->message, " '");
    Span message = is_quoted ? span_before(log_after(report->message, " '"), "', ") : span_before(report->after, "\n");
    return site_of_raise(report, titled(report, "panic", message), source_line(report->message));
}

/* The first line of a stack that has a place outside the language's own library. */
static Span first_own_place(Span lines, const char *const *library) {
    for (Span line; span_next_field(&lines, '\n', &line);)
        if (span_starts_with(line, "\t") && source_line(line).length && !log_holds_any(line, library))
            return source_line(line);
    return SPAN("");
}

static Site read_go(const Report *report) {
    static const char *const library[] = {"/src/runtime/", "/src/log/", "\truntime/", NULL};
    return site_of_raise(report, general(report, report->message), first_own_place(report->after, library));
}

static Site read_java(const Report *report) {
    static const char *const library[] = {"\tat java.", "\tat jdk.", "\tat sun.", "\tat kotlin.", "\tat scala.", NULL};
    const char *cause = log_after_last(report->after, "Caused by: ").data;
    bool has_cause = span_find(report->after, "Caused by: ");
    Span rest = has_cause ? span_between(cause, span_end(report->after)) : report->after;
    Span message = has_cause ? span_before(rest, "\n") : log_after(report->message, "\" ");
    /* The stack may run out anywhere in a cycle of calls. */
    Span place = span_find(message, "StackOverflowError") ? SPAN("") : first_own_place(rest, library);
    return site_of_raise(report, general(report, message), place);
}

/* Frames, innermost last, as '  File "/src/a.py", line 7, in f', and then "KeyError: 3". Of a chain, the last counts.
 */
static Site read_python(const Report *report) {
    const char *first = span_find(report->evidence->log, "Traceback (");
    Span rest = span_between(first, span_end(report->evidence->log)), place = SPAN(""), exception = SPAN("");
    bool in_frames = true;
    for (Span line; span_next_field(&rest, '\n', &line);) {
        in_frames |= span_starts_with(line, "Traceback (");
        if (span_starts_with(line, "  File \"") &&
            (!place.length || !span_find(line, "/lib/python") || span_find(line, "-packages/")))
            place =
                span_of(joined(report, arena_string(report->arena, base_name(span_before(log_after(line, "\""), "\""))),
                               ":", span_before(log_after(line, ", line "), ",")));
        if (in_frames && line.length && line.data[0] != ' ' && !span_starts_with(line, "Traceback (")) {
            exception = line;
            in_frames = false;
        }
    }
    return site_of_raise(report, general(report, exception),
                         span_starts_with(exception, "RecursionError") ? SPAN("") : place);
}

/* What a program said just before it called abort(), as the C++ run time does for an uncaught exception. */
static const char *last_words(const Report *report) {
    Span log = span_before(span_before(report->evidence->log, "PLEASE submit a bug"), "Stack dump:");
    Span line = last_line(span_before(log, "Aborted"));
    bool aborted = process_fatal_signal(report->evidence->result) == SIGABRT;
    static const char *const asides[] = {"arning: ", "remark: ", "BISECT: ", "(ignoring ", NULL};
    return aborted && !log_holds_any(line, asides) ? general(report, line) : "";
}

static Site read_stack(const Report *report) {
    /* These have one cause, which shows in many places. */
    bool has_no_dump = !log_frames(report->evidence->log).length;
    if (strcmp(report->detail, UPGRADING_AN_INTRINSIC) == 0 ||
        (strcmp(report->detail, CORRUPTED_MEMORY) == 0 && has_no_dump))
        return (Site){.description = ""};
    Culprit culprit = culprit_of(report, "");
    /* A bucket that goes by the stack is told better by the culprit. */
    bool is_by_stack = !has_no_dump && !log_running_pass(report->evidence->log).length;
    const char *what = is_by_stack && *culprit.description ? "" : report->detail;
    const char *words = last_words(report);
    return (Site){joined(report, joined(report, what, ": ", span_of(words)), " ", span_of(culprit.description)),
                  joined(report, what, ": ", opening_of(words)),
                  hash_pair(hash_bytes(culprit.location), hash_bytes(span_of(culprit.description)))};
}

Site site_read(Arena *arena, const Evidence *evidence, const RuleMatch *match, const char *detail) {
    Span log = evidence->log;
    Report report = {arena, evidence, detail, .message = match->message};
    if (match->rule->words) {
        const char *newline = memrchr(log.data, '\n', (size_t)(match->words.data - log.data));
        const char *end = span_end(match->message);
        report.line = span_between(newline ? newline + 1 : log.data, end);
        report.before = span_between(log.data, report.line.data);
        report.after = span_between(end + (end < span_end(log)), span_end(log));
    }
    /* A wrapper that raises an exception because the compiler died says nothing of where that was. */
    bool is_wrapper =
        evidence->backtrace.length && (match->rule->site == SITE_PYTHON || match->rule->site == SITE_JAVA);
    switch (is_wrapper ? SITE_STACK : match->rule->site) {
    case SITE_NONE: break;
    case SITE_MESSAGE: return site_at(&report, detail + strspn(detail, ": "), source_line(match->message));
    case SITE_STACK: return read_stack(&report);
    case SITE_ASSERTION: return read_assertion(&report);
    case SITE_UNREACHABLE: return read_unreachable(&report);
    case SITE_SANITIZER: return read_sanitizer(&report);
    case SITE_UBSAN: return read_ubsan(&report);
    case SITE_RUST: return read_rust(&report);
    case SITE_GO: return read_go(&report);
    case SITE_PYTHON: return read_python(&report);
    case SITE_JAVA: return read_java(&report);
    }
    return (Site){.description = ""};
}
