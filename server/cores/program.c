#include "server/cores/program.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/cores/protocol.h"
#include "server/cores/standby.h"
#include "server/sandbox/process.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SHELF_SIZE = 32,
    /* A sandbox goes on showing a file of the host that has been replaced, so none lasts. */
    LIFETIME_MS = 600000,
    /* An engine that was started ahead is watched until it has slept this long, or at the most: */
    SETTLED_MS = 100,
    SETTLING_MS = 10000,
};

/* A sandbox, and what it was built from. */
typedef struct {
    rj_sandbox sandbox;
    rj_buffer recipe; /* the plan as rj_plan_write gives it, with its marks and no scratch folder */
    uint64_t files_mark;
    rj_buffer scratch; /* the path, as the program sees it */
    int64_t built;     /* in ticks */
} booth;

/* The vacant ones, oldest first. Workers and the standby share them. */
static struct {
    pthread_mutex_t lock;
    booth *booths[SHELF_SIZE];
    size_t count;
} shelf = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void close_booth(void *engine)
{
    booth *closed = engine;
    if (!closed)
        return;
    rj_sandbox_close(&closed->sandbox);
    rj_buffer_free(&closed->recipe);
    rj_buffer_free(&closed->scratch);
    free(closed);
}

/* ---- The shelf ---- */

/* With the lock held. */
static booth *remove_at(size_t index)
{
    booth *removed = shelf.booths[index];
    for (shelf.count--; index < shelf.count; index++)
        shelf.booths[index] = shelf.booths[index + 1];
    return removed;
}

static void shelve(booth *vacant)
{
    pthread_mutex_lock(&shelf.lock);
    booth *oldest = shelf.count == SHELF_SIZE ? remove_at(0) : NULL;
    shelf.booths[shelf.count++] = vacant;
    pthread_mutex_unlock(&shelf.lock);
    close_booth(oldest);
}

static booth *unshelve(const rj_standby_order *order)
{
    booth *found = NULL;
    pthread_mutex_lock(&shelf.lock);
    for (size_t i = shelf.count; !found && i-- > 0;) {
        const booth *each = shelf.booths[i];
        if (each->files_mark == order->files_mark && each->recipe.size == order->recipe_size &&
            memcmp(each->recipe.data, order->recipe, order->recipe_size) == 0)
            found = remove_at(i);
    }
    pthread_mutex_unlock(&shelf.lock);
    if (!found ||
        (rj_clock_ticks() - found->built < LIFETIME_MS && rj_sandbox_is_sound(&found->sandbox)))
        return found;
    close_booth(found);
    return NULL;
}

/* A worker that has time to rest shows that none of them is much needed. */
void rj_program_rest(void *kept)
{
    (void)kept;
    booth *taken[SHELF_SIZE];
    size_t count = 0;
    pthread_mutex_lock(&shelf.lock);
    while (shelf.count > 0)
        taken[count++] = remove_at(0);
    pthread_mutex_unlock(&shelf.lock);
    while (count > 0)
        close_booth(taken[--count]);
}

/* ---- Building one ---- */

static bool has_mark(const rj_plan *plan, const char *mark)
{
    for (uint32_t i = 0; i < plan->head.command_count; i++)
        if (strstr(plan->command[i], mark))
            return true;
    return false;
}

static bool skip_mark(const char **text, const char *mark)
{
    bool found = strncmp(*text, mark, strlen(mark)) == 0;
    *text += found ? strlen(mark) : 0;
    return found;
}

/* Puts a path in place of each mark. The text is kept in `words`. */
static void expand_command(rj_plan *plan, rj_buffer *words)
{
    plan->head.job_on_input = !has_mark(plan, RJ_JOB_MARK);
    for (uint32_t i = 0; i < plan->head.command_count; i++) {
        for (const char *rest = plan->command[i]; *rest;) {
            if (skip_mark(&rest, RJ_JOB_MARK))
                rj_buffer_printf(words, "%s/" RJ_JOB_FILE, plan->scratch);
            else if (plan->replay_name[0] && skip_mark(&rest, RJ_FILE_MARK))
                rj_buffer_printf(words, "%s/%s", plan->scratch, plan->replay_name);
            else
                rj_buffer_add_byte(words, *rest++);
        }
        rj_buffer_add_byte(words, '\0');
    }
    size_t count = 0;
    RJ_EACH_PATH (word, *words)
        plan->command[count++] = word;
}

/* Points the watch at it. The caller closes `*built` after an error too. */
static rj_status build(const rj_standby_order *order, rj_watch *watch, booth **built,
                       rj_error *error)
{
    booth *made = *built = calloc(1, sizeof *made);
    if (!made)
        return rj_fail_memory(error);
    rj_plan plan;
    rj_buffer words = {0};
    rj_plan_read(order->recipe, &plan);
    rj_buffer_add(&made->recipe, order->recipe, order->recipe_size);
    made->files_mark = order->files_mark;
    made->built = rj_clock_ticks();
    rj_sandbox_name_scratch(plan.head.guards, &made->scratch);
    plan.scratch = rj_buffer_text(&made->scratch);
    expand_command(&plan, &words);
    watch->sandbox = &made->sandbox;
    rj_status status = words.failed || made->recipe.failed || made->scratch.failed
                           ? rj_fail_memory(error)
                           : rj_sandbox_open(watch, &plan, error);
    rj_buffer_free(&words);
    return status;
}

/* ---- Starting ahead ---- */

static void *start_ahead(const rj_standby_order *order, rj_watch *watch, int wanted,
                         rj_sandbox **sandbox)
{
    rj_error ignored;
    booth *used = unshelve(order);
    rj_status status = used ? RJ_OK : build(order, watch, &used, &ignored);
    if (status == RJ_OK) {
        *sandbox = watch->sandbox = &used->sandbox;
        watch->memory_mib = order->game->memory_mib;
        status = rj_sandbox_launch(*sandbox, &(rj_launch){.ahead = true}, -1, &ignored);
    }
    if (status == RJ_OK)
        status = rj_watch_settle(watch, wanted, SETTLED_MS, SETTLING_MS, &ignored);
    if (status == RJ_OK && rj_sandbox_is_sound(*sandbox))
        return used;
    close_booth(used);
    return NULL;
}

static const rj_engine_type engine_type = {start_ahead, close_booth};

/* A program that is told a replay file's path may read it before its job, or read no job. */
static bool can_start_ahead(const rj_job *job, const rj_plan *plan)
{
    return job->task == RJ_TASK_PLAY && job->clip.format == RJ_CLIP_NONE &&
           !(plan->replay_name && has_mark(plan, RJ_FILE_MARK));
}

/* ---- Playing ---- */

static rj_status give_job(rj_job *job, booth *used, const char *replay_name)
{
    char clip[PATH_MAX], replay[PATH_MAX];
    snprintf(clip, sizeof clip, "%s/" RJ_CLIP_FOLDER, used->scratch.data);
    snprintf(replay, sizeof replay, "%s/%s", used->scratch.data, replay_name ? replay_name : "");
    int file = rj_memory_file();
    if (file < 0)
        return rj_fail(&job->error, RJ_OVERLOADED, "cannot write the job: %s", strerror(errno));

    rj_status status = rj_protocol_write_job(job, clip, replay, file, &job->error);
    const rj_launch launch = {.job_size = (uint64_t)lseek(file, 0, SEEK_CUR),
                              .replay_size = job->replay->file.size,
                              .draws = job->clip.format != RJ_CLIP_NONE,
                              .clears = job->clip.format == RJ_CLIP_NONE};
    if (status == RJ_OK && !rj_write_all(file, &job->replay->file))
        status = rj_fail_memory(&job->error);
    if (status == RJ_OK)
        status = rj_sandbox_launch(&used->sandbox, &launch, file, &job->error);
    close(file);
    return status;
}

static rj_status read_outcome(rj_play *play, const rj_program *program, int wait_status)
{
    int clip = play->job->clip.format == RJ_CLIP_NONE
                   ? -1
                   : openat(play->watch.sandbox->scratch, RJ_CLIP_FOLDER,
                            O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (clip < 0 && play->job->clip.format != RJ_CLIP_NONE)
        return rj_fail(&play->job->error, RJ_VERIFIER_FAILED, "the clip's folder: %s",
                       strerror(errno));
    rj_status status = program->read(play, wait_status, clip);
    rj_close(&clip);
    return status;
}

/* One try, in `used` or else in a new sandbox, which is then shelved or closed. */
static rj_status play_in(rj_play *play, const rj_program *program, const rj_standby_order *order,
                         booth *used)
{
    rj_job *job = play->job;
    rj_buffer printed = {0};
    int wait_status = 0;
    rj_job_free(job);
    job->error.detail[0] = '\0';
    rj_watch_restart(&play->watch, used ? &used->sandbox : NULL);
    play->watch.printed = &printed;

    rj_status status = used ? RJ_OK : build(order, &play->watch, &used, &job->error);
    if (status == RJ_OK)
        status = give_job(job, used, program->plan.replay_name);
    if (status == RJ_OK)
        status = rj_sandbox_finish(&play->watch, &wait_status, &job->error);
    if (status == RJ_OK)
        status = read_outcome(play, program, wait_status);

    if (status == RJ_OK && used->sandbox.vacant)
        shelve(used);
    else
        close_booth(used);
    rj_buffer_free(&printed);
    play->watch.sandbox = NULL;
    play->watch.printed = NULL;
    return status;
}

/* No run fails for the age of its sandbox. */
static rj_status play_now(rj_play *play, const rj_program *program, const rj_standby_order *order)
{
    booth *kept = play->job->task <= RJ_TASK_DESCRIBE ? unshelve(order) : NULL;
    rj_status status = play_in(play, program, order, kept);
    if (status == RJ_OK || !kept || play->watch.timer.ran_out)
        return status;
    return play_in(play, program, order, NULL);
}

static bool bears_out_claim(const rj_job *job, rj_status status)
{
    return status == RJ_OK && job->result.outcome != RJ_ILLEGAL &&
           (job->replay->score_unknown || job->result.score == job->replay->score);
}

/* Some programs do not bear the waiting: one that asks for its job's size too early, say, or that
 * has a time limit of its own. So an engine that was started ahead can only confirm a run. */
static rj_status play_ahead(rj_play *play, const rj_program *program, const rj_standby_order *order,
                            booth *waiting)
{
    const rj_job *job = play->job;
    const rj_status first = play_in(play, program, order, waiting);
    const rj_result doubted = job->result;
    if (bears_out_claim(job, first))
        return first;
    rj_status status = play_now(play, program, order);
    if (status == RJ_OK && first != RJ_OVERLOADED &&
        (first != RJ_OK || job->result.score != doubted.score ||
         job->result.outcome != doubted.outcome)) {
        rj_log(RJ_LOG_WARN,
               "%s %s does not work when it is started ahead, so its runs will wait for its start",
               job->game->spec.id, job->game->spec.version);
        rj_standby_refuse(order);
    }
    return status;
}

rj_status rj_program_play(rj_play *play, const rj_program *program)
{
    rj_job *job = play->job;
    rj_buffer recipe = {0};
    rj_plan_write(&program->plan, &recipe);
    const rj_standby_order order = {&engine_type,    program->path, job->game,
                                    job->files_mark, recipe.data,   recipe.size};
    const bool ahead = can_start_ahead(job, &program->plan);
    *play->kept = &shelf; /* so that the runner comes to rest it */

    rj_status status = rj_buffer_status(&recipe, &job->error);
    if (status == RJ_OK) {
        booth *waiting = ahead && job->urgency != RJ_JOB_BACKGROUND
                             ? rj_standby_take(&order, play->watch.cancel)
                             : NULL;
        status =
            waiting ? play_ahead(play, program, &order, waiting) : play_now(play, program, &order);
    }
    if (status == RJ_OK && ahead)
        rj_standby_prepare(&order);
    rj_buffer_free(&recipe);
    return status;
}
