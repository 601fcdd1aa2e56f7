/* A job and its result between the server and a process of this same program, over a stream.
 * Each is a struct as it lies in memory, followed by its parts of variable size. */
#ifndef RJ_WIRE_H
#define RJ_WIRE_H

#include "server/cores/job.h"
#include "server/cores/protocol.h"
#include "server/sandbox/sandbox.h"

/* Followed by the frame of each event, and then by each event's row. */
typedef struct {
    uint64_t token; /* the answer begins with it */
    rj_task task;
    unsigned guards;
    uint32_t hash_every, stat_count;
    double fps;
    rj_clip_request clip;

    char game[RJ_MAX_ID + 1], version[RJ_MAX_ID + 1];
    uint64_t seed;
    int64_t score; /* the claim; for gathering a clip, what the command said */
    char cause[RJ_MAX_CAUSE + 1];
    int64_t start[RJ_MAX_START];
    rj_layout layout;
    uint32_t frames, event_count;
} rj_order;

/* Followed by the hashes, the data and the error's text. */
typedef struct {
    uint64_t token;
    uint32_t status, outcome, frames, stats_known;
    int64_t score, stats[RJ_MAX_STATS];
    uint32_t hash_count, data_size, detail_size;
} rj_answer_head;

/* What a library's host says once a run's process has ended. */
typedef struct {
    int wait_status;
    int alone; /* it left no process behind, and shares no memory with the next */
} rj_ending;

/* ---- The server's side ---- */

/* A new stream: the server's end, and then the other. */
rj_status rj_wire_open(int ends[2], rj_error *error);
void rj_order_fill(rj_order *order, const rj_job *job, unsigned guards);
/* Sends the order and fills in the job from the answer, which is not trusted. `*answered` is false
 * if the other side went away or was stopped, and can then be asked nothing more. Gives the job's
 * status, with job->error. RJ_INTERNAL means that it went away, which the caller explains. */
rj_status rj_wire_ask(rj_watch *watch, int stream, const rj_order *order, rj_job *job,
                      bool *answered);

/* ---- The worker's side. False when the server has gone. ---- */

/* `replay` is left pointing into `room`. */
bool rj_wire_take_order(int stream, rj_order *order, rj_buffer *room, rj_replay *replay);
/* Of `job`, only the results are used. */
bool rj_wire_answer(int stream, const rj_order *order, const rj_job *job);

#endif
