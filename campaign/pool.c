#include "campaign/pool.h"
#include "base/file.h"
#include "base/hash.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { CONTESTANTS = 4, MOST_LOOKS = 64 };

const char *pool_path(Arena *arena, const Campaign *campaign, const Input *input) {
    return arena_printf(arena, "%s/%016" PRIx64 ".ll", campaign->store.corpus, input->hash);
}

static Input input_of(uint64_t hash, size_t size, const Origin *origin) {
    return (Input){.hash = hash,
                   .size = (uint32_t)size,
                   .grade = origin->grade,
                   .for_harness = strcmp(origin->target, HARNESS_LANE) == 0};
}

static void enter(Ledger *ledger, Input input) {
    ledger->inputs[ledger->input_count++] = input;
    ledger->input_bytes += input.size;
}

bool pool_open(Arena *arena, const Campaign *campaign, Strings *others, Diagnostic *diagnostic) {
    Ledger *ledger = campaign->ledger;
    Arena listing = {0}, scratch = {0};
    Strings paths = {0};
    bool listed = file_list(&listing, campaign->store.corpus, &paths, diagnostic);
    for (uint32_t i = 0; i < paths.count; i++) {
        Origin origin;
        struct stat status;
        if (!origin_load(&scratch, paths.items[i], &origin) || stat(paths.items[i], &status) != 0) {
            VECTOR_PUSH(arena, *others, arena_string(arena, span_of(paths.items[i])));
        } else if (ledger->input_count < LEDGER_INPUTS) {
            Input input = input_of(strtoull(file_base_name(paths.items[i]), NULL, 16), (size_t)status.st_size, &origin);
            input.from_earlier_run = true;
            enter(ledger, input);
        }
        arena_reset(&scratch);
    }
    ledger->run.now.inputs = paths.count;
    arena_free(&scratch);
    arena_free(&listing);
    return listed;
}

/* Large inputs are slow to run, and their mutants mostly repeat them. */
static double worth(const Input *input) { return (input->reward + 1) / (input->seconds + 0.02 + input->size * 1e-6); }

static bool is_full(const Ledger *ledger, size_t more) {
    return ledger->input_count == LEDGER_INPUTS || ledger->input_bytes + more > POOL_MOST_BYTES;
}

/* The caller holds the ledger's state. */
static Input drop_one(Worker *worker) {
    Ledger *ledger = worker->ledger;
    Input *worst = NULL;
    for (int i = 0; i < 2 * CONTESTANTS; i++) {
        Input *input = &ledger->inputs[choice_below(&worker->choice, ledger->input_count)];
        worst = !worst || worth(input) < worth(worst) ? input : worst;
    }
    Input dropped = *worst;
    *worst = ledger->inputs[--ledger->input_count];
    ledger->input_bytes -= dropped.size;
    ledger->run.now.inputs--;
    return dropped;
}

static void enter_making_room(Worker *worker, Input input) {
    Ledger *ledger = worker->ledger;
    VECTOR(Input) dropped = {0};
    ledger_lock(&ledger->state);
    while (is_full(ledger, input.size))
        VECTOR_PUSH(&worker->arena, dropped, drop_one(worker));
    enter(ledger, input);
    ledger->run.now.inputs++;
    ledger_unlock(&ledger->state);
    for (uint32_t i = 0; i < dropped.count; i++)
        origin_remove_input(&worker->arena, pool_path(&worker->arena, worker->campaign, &dropped.items[i]),
                            &(Diagnostic){0});
}

void pool_add(Worker *worker, Span text, const Origin *origin, double reward, double seconds) {
    if (text.length == 0 || text.length > POOL_LARGEST_INPUT)
        return;
    Input input = input_of(hash_bytes(text), text.length, origin);
    const char *path = pool_path(&worker->arena, worker->campaign, &input);
    Diagnostic diagnostic;
    bool added = false;
    /* The origin goes first: without one, the input would pass for a user's. */
    if (!file_exists(path) && (!origin_save(&worker->arena, path, origin, &diagnostic) ||
                               !store_add_input(&worker->arena, &worker->campaign->store, text, &added, &diagnostic)))
        ledger_fail(worker->ledger, &diagnostic);
    input.reward = (float)sqrt(reward);
    input.seconds = (float)seconds;
    if (added)
        enter_making_room(worker, input);
}

const Pick *pool_pick(Worker *worker, Grade grade) {
    Ledger *ledger = worker->ledger;
    Input *best = NULL;
    bool steered = campaign_is_steered(worker->campaign);
    ledger_lock(&ledger->state);
    for (int looks = 0, seen = 0; ledger->input_count && looks < MOST_LOOKS && seen < CONTESTANTS; looks++) {
        Input *input = &ledger->inputs[choice_below(&worker->choice, ledger->input_count)];
        if (input->grade < grade || (steered && input->from_earlier_run))
            continue;
        seen++;
        best = !best || worth(input) > worth(best) ? input : best;
    }
    Pick *pick = best ? ARENA_NEW(&worker->arena, Pick) : NULL;
    if (pick)
        *pick = (Pick){*best, (uint32_t)(best - ledger->inputs)};
    ledger_unlock(&ledger->state);
    return pick;
}

void pool_credit(Worker *worker, const Pick *pick, double reward, double seconds) {
    Input *input = &worker->ledger->inputs[pick->place];
    ledger_lock(&worker->ledger->state);
    if (input->hash == pick->input.hash) {
        input->reward += (float)sqrt(reward);
        input->seconds += (float)seconds;
    }
    ledger_unlock(&worker->ledger->state);
}
