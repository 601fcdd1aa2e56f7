#include "server/cores/wire.h"

#include <poll.h>
#include <sys/socket.h>

enum {
    HASH_SIZE = 17 /* sixteen hex digits and a NUL */
};

/* With no watch these block. RJ_INTERNAL when the other side has gone. */

static rj_status send_parts(rj_watch *watch, int stream, struct iovec *parts, size_t count,
                            rj_error *error)
{
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    while (message.msg_iovlen > 0) {
        ssize_t sent = sendmsg(stream, &message, MSG_NOSIGNAL | (watch ? MSG_DONTWAIT : 0));
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return RJ_INTERNAL;
        size_t done = sent > 0 ? (size_t)sent : 0;
        for (; message.msg_iovlen > 0 && done >= message.msg_iov->iov_len; message.msg_iovlen--)
            done -= message.msg_iov++->iov_len;
        if (message.msg_iovlen == 0)
            break;
        message.msg_iov->iov_base = (char *)message.msg_iov->iov_base + done;
        message.msg_iov->iov_len -= done;
        rj_status status = watch ? rj_watch_wait(watch, stream, POLLOUT, error) : RJ_OK;
        if (status != RJ_OK)
            return status;
    }
    return RJ_OK;
}

static rj_status receive(rj_watch *watch, int stream, void *data, size_t size, rj_error *error)
{
    for (size_t at = 0; at < size;) {
        rj_status status = watch ? rj_watch_wait(watch, stream, POLLIN, error) : RJ_OK;
        if (status != RJ_OK)
            return status;
        ssize_t got = recv(stream, (char *)data + at, size - at, watch ? MSG_DONTWAIT : 0);
        if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
            return RJ_INTERNAL;
        at += got > 0 ? (size_t)got : 0;
    }
    return RJ_OK;
}

static rj_status receive_into(rj_watch *watch, int stream, rj_buffer *buffer, size_t size,
                              rj_error *error)
{
    if (size == 0)
        return RJ_OK;
    char *room = rj_buffer_reserve(buffer, size);
    if (!room)
        return rj_fail_memory(error);
    rj_status status = receive(watch, stream, room, size, error);
    rj_buffer_commit(buffer, status == RJ_OK ? size : 0);
    return status;
}

rj_status rj_wire_open(int ends[2], rj_error *error)
{
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return rj_fail(error, RJ_OVERLOADED, "cannot reach a worker: %s", strerror(errno));
    return RJ_OK;
}

static size_t rows_size(const rj_order *order)
{
    return (size_t)order->event_count * rj_layout_lanes(&order->layout) * sizeof(int32_t);
}

void rj_order_fill(rj_order *order, const rj_job *job, unsigned guards)
{
    const rj_replay *replay = job->replay;
    memset(order, 0, sizeof *order); /* or its padding would show a core the server's stack */
    order->task = job->task;
    order->guards = guards;
    order->hash_every = job->hash_every;
    order->stat_count = job->game->spec.stat_count;
    order->fps = job->game->spec.fps;
    order->clip.format = job->clip.format;
    order->clip.end = job->clip.end;
    order->clip.seconds = job->clip.seconds;
    order->clip.time = job->clip.time;
    order->clip.width = job->clip.width;
    order->clip.height = job->clip.height;
    rj_text_copy(order->game, sizeof order->game, replay->game);
    rj_text_copy(order->version, sizeof order->version, replay->version);
    order->seed = replay->seed;
    order->score = replay->score;
    order->layout = replay->inputs.layout;
    order->frames = replay->inputs.frames;
    order->event_count = replay->inputs.count;
    rj_protocol_start_values(job, order->start);
}

static bool is_safe(int64_t number)
{
    return number >= -RJ_MAX_SAFE_INTEGER && number <= RJ_MAX_SAFE_INTEGER;
}

static rj_status check_answer(const rj_answer_head *answer, const rj_order *order, rj_error *error)
{
    bool known = answer->status == RJ_OK || answer->status == RJ_VERIFIER_FAILED ||
                 answer->status == RJ_OVERLOADED || answer->status == RJ_GAME_UNAVAILABLE ||
                 (answer->status == RJ_NOT_FOUND && order->clip.format != RJ_CLIP_NONE);
    bool has_data = order->clip.format != RJ_CLIP_NONE || order->task != RJ_TASK_PLAY;
    if (answer->token != order->token || !known || answer->outcome > RJ_ILLEGAL ||
        answer->frames > order->frames || (uint64_t)answer->stats_known >> order->stat_count ||
        answer->hash_count > (order->hash_every ? answer->frames / order->hash_every : 0) ||
        answer->data_size > (has_data ? RJ_MAX_CORE_PRODUCT : 0) ||
        answer->detail_size >= RJ_MAX_DETAIL)
        return rj_fail(error, RJ_VERIFIER_FAILED, "the game's process sent a garbled result");
    return RJ_OK;
}

static rj_status check_result(const rj_job *job, rj_error *error)
{
    const rj_result *result = &job->result;
    for (size_t at = 0; at < result->hashes.text.size; at += HASH_SIZE) {
        const char *hash = result->hashes.text.data + at;
        if (hash[HASH_SIZE - 1] || strspn(hash, "0123456789abcdef") != HASH_SIZE - 1)
            return rj_fail(error, RJ_VERIFIER_FAILED, "the game's process sent a garbled hash");
    }
    if (result->outcome == RJ_ILLEGAL)
        return RJ_OK;
    if (!is_safe(result->score))
        return rj_fail(error, RJ_VERIFIER_FAILED, "rj_core_score gave %lld, which is beyond 2^53-1",
                       (long long)result->score);
    return RJ_OK;
}

static rj_status take_answer(rj_watch *watch, int stream, const rj_order *order,
                             rj_answer_head *answer, rj_job *job)
{
    rj_result *result = &job->result;
    rj_error *error = &job->error;
    char detail[RJ_MAX_DETAIL];
    rj_status status = receive(watch, stream, answer, sizeof *answer, error);
    if (status == RJ_OK)
        status = check_answer(answer, order, error);
    if (status == RJ_OK)
        status = receive_into(watch, stream, &result->hashes.text,
                              (size_t)answer->hash_count * HASH_SIZE, error);
    if (status == RJ_OK)
        status = receive_into(watch, stream, &job->data, answer->data_size, error);
    if (status == RJ_OK)
        status = receive(watch, stream, detail, answer->detail_size, error);
    if (status != RJ_OK)
        return status;

    detail[answer->detail_size] = '\0';
    rj_error_set(error, "%s", detail);
    result->outcome = (rj_outcome)answer->outcome;
    result->score = answer->score;
    result->frames = answer->frames;
    result->stats_known = answer->stats_known;
    memcpy(result->stats, answer->stats, sizeof result->stats);
    result->hashes.count = answer->hash_count;
    result->hashes.every = answer->hash_count ? order->hash_every : 0;
    return RJ_OK;
}

rj_status rj_wire_ask(rj_watch *watch, int stream, const rj_order *order, rj_job *job,
                      bool *answered)
{
    const rj_inputs *inputs = &job->replay->inputs;
    struct iovec parts[] = {{(void *)order, sizeof *order},
                            {inputs->at, order->event_count * sizeof *inputs->at},
                            {inputs->rows, rows_size(order)}};
    rj_answer_head answer = {0};
    rj_status status = send_parts(watch, stream, parts, RJ_COUNT(parts), &job->error);
    if (status == RJ_OK)
        status = take_answer(watch, stream, order, &answer, job);
    *answered = status == RJ_OK;
    if (status != RJ_OK)
        return status;
    return answer.status == RJ_OK ? check_result(job, &job->error) : (rj_status)answer.status;
}

bool rj_wire_take_order(int stream, rj_order *order, rj_buffer *room, rj_replay *replay)
{
    rj_error ignored;
    rj_buffer_clear(room);
    if (receive(NULL, stream, order, sizeof *order, &ignored) != RJ_OK)
        return false;
    size_t frames_size = order->event_count * sizeof(uint32_t);
    if (receive_into(NULL, stream, room, frames_size + rows_size(order), &ignored) != RJ_OK)
        return false;

    *replay = (rj_replay){.seed = order->seed, .score = order->score};
    memcpy(replay->game, order->game, sizeof replay->game);
    memcpy(replay->version, order->version, sizeof replay->version);
    memcpy(replay->start.values, order->start, sizeof order->start);
    replay->inputs =
        (rj_inputs){.layout = order->layout, .frames = order->frames, .count = order->event_count};
    if (order->event_count > 0) {
        replay->inputs.at = (uint32_t *)(void *)room->data;
        replay->inputs.rows = (int32_t *)(void *)(room->data + frames_size);
    }
    return true;
}

bool rj_wire_answer(int stream, const rj_order *order, const rj_job *job)
{
    const rj_result *result = &job->result;
    bool whole = job->status == RJ_OK;
    rj_answer_head answer = {.token = order->token,
                             .status = job->status,
                             .outcome = result->outcome,
                             .frames = result->frames,
                             .stats_known = result->stats_known,
                             .score = result->score,
                             .hash_count = whole ? result->hashes.count : 0,
                             .data_size = whole ? (uint32_t)job->data.size : 0,
                             .detail_size = (uint32_t)strlen(job->error.detail)};
    memcpy(answer.stats, result->stats, sizeof answer.stats);
    struct iovec parts[] = {{&answer, sizeof answer},
                            {result->hashes.text.data, (size_t)answer.hash_count * HASH_SIZE},
                            {job->data.data, answer.data_size},
                            {(void *)job->error.detail, answer.detail_size}};
    rj_error ignored;
    return send_parts(NULL, stream, parts, RJ_COUNT(parts), &ignored) == RJ_OK;
}
