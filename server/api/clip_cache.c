#include "server/api/clip_cache.h"

#include "server/base/clock.h"

#include <stdlib.h>
#include <sys/queue.h>

/* It is in the list while it is being drawn or is kept, and is freed when also nobody holds it. */
typedef struct clip {
    TAILQ_ENTRY(clip) link;
    rj_clip_key key;
    unsigned holders;
    bool listed, done;
    rj_status status;
    rj_error error;
    rj_buffer data;
} clip;

struct rj_clips {
    rj_pool *pool;
    pthread_mutex_t lock;
    pthread_cond_t drawn;
    TAILQ_HEAD(clip_list, clip) list; /* from the one asked for last */
    size_t capacity, size, count;     /* of those that are kept */
    unsigned waiting;                 /* threads in rj_clips_draw */
};

rj_status rj_clips_open(rj_pool *pool, int64_t capacity, rj_clips **clips, rj_error *error)
{
    *clips = malloc(sizeof **clips);
    if (!*clips)
        return rj_fail_memory(error);
    **clips = (rj_clips){.pool = pool,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .drawn = PTHREAD_COND_INITIALIZER,
                         .capacity = (size_t)capacity};
    TAILQ_INIT(&(*clips)->list);
    return RJ_OK;
}

static void free_if_unused(clip *entry)
{
    if (entry->listed || entry->holders > 0)
        return;
    rj_buffer_free(&entry->data);
    free(entry);
}

static void unlist(rj_clips *clips, clip *entry)
{
    TAILQ_REMOVE(&clips->list, entry, link);
    entry->listed = false;
}

/* Drops finished clips, from the stalest, until the rest are within these bounds. */
static void trim(rj_clips *clips, size_t size, size_t count)
{
    clip *entry = TAILQ_LAST(&clips->list, clip_list);
    while (entry && (clips->size > size || clips->count > count)) {
        clip *fresher = TAILQ_PREV(entry, clip_list, link);
        if (entry->done) {
            clips->size -= entry->data.capacity;
            clips->count--;
            unlist(clips, entry);
            free_if_unused(entry);
        }
        entry = fresher;
    }
}

void rj_clips_close(rj_clips *clips)
{
    if (!clips)
        return;
    trim(clips, 0, 0);
    pthread_cond_destroy(&clips->drawn);
    pthread_mutex_destroy(&clips->lock);
    free(clips);
}

static bool same(const rj_clip_key *a, const rj_clip_key *b)
{
    return a->run == b->run && a->game == b->game && a->request.format == b->request.format &&
           a->request.end == b->request.end && a->request.seconds == b->request.seconds;
}

/* Finding a clip makes it the freshest. */
static clip *find(rj_clips *clips, const rj_clip_key *key)
{
    clip *entry = TAILQ_FIRST(&clips->list);
    while (entry && !same(&entry->key, key))
        entry = TAILQ_NEXT(entry, link);
    if (entry) {
        TAILQ_REMOVE(&clips->list, entry, link);
        TAILQ_INSERT_HEAD(&clips->list, entry, link);
    }
    return entry;
}

bool rj_clips_recall(rj_clips *clips, const rj_clip_key *key, rj_buffer *out)
{
    pthread_mutex_lock(&clips->lock);
    const clip *entry = find(clips, key);
    bool ready = entry && entry->done;
    if (ready)
        rj_buffer_add(out, entry->data.data, entry->data.size);
    pthread_mutex_unlock(&clips->lock);
    return ready;
}

/* Runs without the lock: nobody else touches the entry's result until it is done. */
static void run_job(rj_pool *pool, clip *entry, const rj_replay *replay, rj_address address)
{
    rj_job job = {.game = entry->key.game,
                  .replay = replay,
                  .urgency = RJ_JOB_BACKGROUND,
                  .address = address,
                  .clip = entry->key.request};
    entry->status = rj_pool_submit(pool, &job, &entry->error);
    if (entry->status != RJ_OK)
        return;

    if (rj_pool_wait(pool, &job, rj_clock_ticks() + RJ_MAX_CLIP_WAIT_MS)) {
        entry->status = job.status;
        entry->error = job.error;
        entry->data = job.data;
        job.data = (rj_buffer){0};
    } else {
        rj_pool_cancel(pool, &job);
        entry->status =
            rj_fail(&entry->error, RJ_OVERLOADED, "the clip was not drawn within %d seconds",
                    RJ_MAX_CLIP_WAIT_MS / 1000);
    }
    rj_job_free(&job);
}

static void publish(rj_clips *clips, clip *entry)
{
    entry->done = true;
    pthread_cond_broadcast(&clips->drawn);
    if (entry->status != RJ_OK || entry->data.capacity > clips->capacity) {
        unlist(clips, entry);
        return;
    }
    clips->size += entry->data.capacity;
    clips->count++;
    trim(clips, clips->capacity, RJ_MAX_CLIPS_KEPT);
}

/* Returns the finished entry, held; NULL when out of memory. It lets go of the lock meanwhile. */
static clip *obtain(rj_clips *clips, const rj_clip_key *key, const rj_replay *replay,
                    rj_address address)
{
    clip *entry = find(clips, key);
    if (entry) {
        entry->holders++;
        while (!entry->done)
            pthread_cond_wait(&clips->drawn, &clips->lock);
        return entry;
    }

    entry = malloc(sizeof *entry);
    if (!entry)
        return NULL;
    *entry = (clip){.key = *key, .holders = 1, .listed = true};
    TAILQ_INSERT_HEAD(&clips->list, entry, link);
    pthread_mutex_unlock(&clips->lock);
    run_job(clips->pool, entry, replay, address);
    pthread_mutex_lock(&clips->lock);
    publish(clips, entry);
    return entry;
}

rj_status rj_clips_draw(rj_clips *clips, const rj_clip_key *key, const rj_replay *replay,
                        rj_address address, rj_buffer *out, rj_error *error)
{
    pthread_mutex_lock(&clips->lock);
    bool room = clips->waiting < RJ_MAX_CLIP_WAITERS;
    clips->waiting++;
    clip *entry = room ? obtain(clips, key, replay, address) : NULL;
    clips->waiting--;

    rj_status status = entry ? entry->status : RJ_OVERLOADED;
    if (!entry)
        rj_error_set(error, "%s", room ? "out of memory" : "too many clips are being drawn");
    else if (status != RJ_OK)
        *error = entry->error;
    else
        rj_buffer_add(out, entry->data.data, entry->data.size);
    if (entry) {
        entry->holders--;
        free_if_unused(entry);
    }
    pthread_mutex_unlock(&clips->lock);
    return status;
}
