#include "harness/libfuzzer/mutator.h"

#include "core/text/text.h"
#include "gen/bare.h"
#include "gen/gen.h"
#include "harness/libfuzzer/harness.h"
#include "harness/libfuzzer/intrinsics.h"
#include "harness/libfuzzer/phrases.h"
#include "harness/library/phistress.h"
#include "mutate/probe.h"

/* Weak, as engines other than libFuzzer lack it. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

typedef struct {
    Choice choice;
    uint8_t *data;
    size_t size, max_size;
} FuzzerBuffer;

/* Changes the input in place and returns its size, or 0 if it did nothing. */
typedef size_t Strategy(FuzzerBuffer *input);

static Phistress *library; /* NULL if libFuzzer's own mutations were asked for */
static Buffer edited;

static Span text_of(const FuzzerBuffer *input) { return (Span){(const char *)input->data, input->size}; }

static size_t take_edited(FuzzerBuffer *input) {
    if (!edited.length || edited.length > input->max_size)
        return 0;
    memcpy(input->data, edited.data, edited.length);
    return edited.length;
}

static size_t use_library(FuzzerBuffer *input) {
    return phistress_fuzz_mutate(library, input->data, input->size, input->max_size, choice_bits(&input->choice));
}

static size_t use_libfuzzer(FuzzerBuffer *input) {
    return LLVMFuzzerMutate ? LLVMFuzzerMutate(input->data, input->size, input->max_size) : 0;
}

static size_t swap_phrase(FuzzerBuffer *input) {
    return phrases_swap(&input->choice, text_of(input), &edited) ? take_edited(input) : 0;
}

static size_t call_intrinsic(FuzzerBuffer *input) {
    return intrinsics_write_call(&input->choice, &edited) ? take_edited(input) : 0;
}

static size_t change_setting(FuzzerBuffer *input) {
    const Setting *setting = CHOICE_OF(&input->choice, harness.settings);
    if (!setting)
        return 0;
    Span text = text_of(input), old = setting_line(setting, text);
    size_t start = old.length ? (size_t)(old.data - text.data) : 0;
    buffer_printf(&edited, "; %s: ", setting->name);
    setting->draw(&input->choice, text, &edited);
    buffer_putc(&edited, '\n');
    buffer_append(&edited, span_slice(text, 0, start));
    buffer_append(&edited, span_slice(text, start + old.length, text.length));
    return take_edited(input);
}

/* Keeps the input's settings, and aims at its passes. */
static size_t write_bare_function(FuzzerBuffer *input) {
    static Buffer passes;
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(harness.settings) && harness.settings[i]; i++)
        buffer_append(&edited, setting_line(harness.settings[i], text_of(input)));
    buffer_putc(&edited, '\n');
    BareCase wanted = {choice_bits(&input->choice), "f",
                       .passes = setting_value(harness.settings[0], text_of(input), &passes)};
    bool written = bare_write(&arena, &wanted, 1, LLVM_VERSION_MAJOR, &edited, &(Diagnostic){0});
    arena_free(&arena);
    return written ? take_edited(input) : 0;
}

static size_t probe_function(FuzzerBuffer *input) {
    Arena arena = {0};
    Module *module = text_read(&arena, text_of(input), &(Diagnostic){0});
    Function *chosen = NULL;
    for (uint32_t i = 0, count = 0; module && module->dialect == DIALECT_PTR && i < module->functions.count; i++)
        if (module->functions.items[i]->first && !choice_below(&input->choice, ++count))
            chosen = module->functions.items[i];
    ProbeOptions options = {choice_bits(&input->choice), .llvm_version = LLVM_VERSION_MAJOR};
    if (chosen && verify_function(chosen, &(Fault){0}) && mutate_probe(chosen, options, NULL))
        text_write(module, &edited);
    arena_free(&arena);
    return take_edited(input);
}

static const struct {
    Strategy *apply;
    uint32_t percent[DIET_COUNT];
} strategies[] = {
    {use_library, {40, 70, 25}},  {swap_phrase, {40, 0, 0}},     {use_libfuzzer, {15, 0, 0}},
    {call_intrinsic, {5, 0, 0}},  {change_setting, {0, 30, 25}}, {write_bare_function, {0, 0, 20}},
    {probe_function, {0, 0, 30}},
};

static Strategy *draw_strategy(Choice *choice) {
    size_t row = 0;
    for (uint32_t left = choice_below(choice, 100); left >= strategies[row].percent[harness.diet]; row++)
        left -= strategies[row].percent[harness.diet];
    return strategies[row].apply;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    FuzzerBuffer input = {choice_from_seed(seed), data, size, max_size};
    if (!library)
        return use_libfuzzer(&input);
    edited.length = 0;
    return draw_strategy(&input.choice)(&input);
}

/* libFuzzer calls this as often as the mutator, which is far more than crossing deserves. The donor is an unmutated
 * member of the corpus, so this is also the place to learn from it. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
                                 uint8_t *out, size_t max_size, unsigned seed) {
    Choice choice = choice_from_seed(seed);
    if (!library)
        return 0; /* LLVMFuzzerMutate has a crossover of its own */
    if (harness.diet == DIET_ANY && choice_percent(&choice, 25))
        phrases_learn(&choice, (Span){(const char *)donor, donor_size});
    if (!choice_percent(&choice, 10))
        return 0;
    return phistress_fuzz_crossover(library, data, size, donor, donor_size, out, max_size, choice_bits(&choice));
}

static void suit_this_llvm(void) {
    bool typed = LLVM_VERSION_MAJOR < 15;
    FeatureSet unknown = features_newer_than(LLVM_VERSION_MAJOR);
    Buffer names = {0};
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
        if (unknown & FEATURE_BIT(feature))
            buffer_printf(&names, "%s%s", names.length ? "," : "", feature_table[feature].name);
    if (names.length)
        phistress_set(library, "without", buffer_string(&names));
    if (typed)
        phistress_set(library, "dialect", "typed");
    buffer_free(&names);
}

bool mutator_start(const char *wanted) {
    if (wanted && strcmp(wanted, "phistress") != 0)
        return strcmp(wanted, "libfuzzer") == 0;
    library = phistress_new();
    suit_this_llvm();
    if (harness.diet != DIET_ANY)
        phistress_set(library, "mode", "preserve,valid");
    return true;
}
