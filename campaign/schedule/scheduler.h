/* Sharing the workers' time among the queues, of which each target has one. A queue gets time in proportion to its
 * weight, and in a guided campaign more while it reaches more new code than the others. */
#pragma once

#include "campaign/workers/worker.h"

/* Reward is counted in new blocks, and a new finding is worth this many. */
enum { FINDING_REWARD = 300 };

/* Makes a queue for each target, and one for the parser harness if `with_harness` and the parser is a target. */
void scheduler_open(Arena *arena, Campaign *campaign, bool with_harness);

/* The queue whose turn it is. False if the worker can use none. */
bool scheduler_next(Worker *worker, uint32_t *queue);

/* How many more cases --cases lets the queue run. One that takes batches gets only its share of them, or it would use
 * them all up before the others had a turn. */
uint32_t scheduler_cases_left(const Worker *worker, uint32_t queue);

/* Whether a target that takes only programs is due a batch of wrapped functions, and how many --cases leaves for one.
 */
bool scheduler_wraps_next(const Worker *worker, uint32_t queue);
uint32_t scheduler_wrapped_left(const Worker *worker, uint32_t queue);

/* Notes the wall time of such a batch, or of another case. */
void scheduler_note_program(Worker *worker, uint32_t queue, bool wrapped, double seconds);

/* Charges a queue for the wall time that it had. */
void scheduler_charge(Worker *worker, uint32_t queue, double seconds, double reward);

/* Notes whether a queue's tools could run: `failure` is NULL or says why not. One that keeps failing is dropped; with
 * none left the campaign fails. */
void scheduler_note_start(Worker *worker, uint32_t queue, const char *failure);

/* Notes the processor time of a case. One that was cut short counts too, so that the limit grows where cases are
 * merely slow, unless it was taken for a hang that is known. */
void scheduler_note_time(Worker *worker, uint32_t queue, double seconds, bool known_hang);

/* The limits for the first run of what is as large as `cases` usual ones. Its time is a multiple of theirs, so that a
 * known hang costs little. */
Limits scheduler_screening_limits(const Worker *worker, uint32_t queue, uint32_t cases);
