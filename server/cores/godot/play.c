/* The add-on's side of these arguments is in harness/launch.gd, job.gd and film.gd. Published games
 * keep their own copy of it, so no argument may change its meaning. */
#include "server/cores/godot/play.h"

#include "server/cores/godot/import.h"
#include "server/cores/godot/project.h"
#include "server/cores/host.h"
#include "server/cores/program.h"
#include "server/cores/protocol.h"
#include "server/sandbox/process.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROBLEM_MARK "\nPROBLEM "
#define REMARK_MARK "\nREMARK "

enum {
    SMALLEST_WINDOW = 64,
};

static bool draws(const rj_job *job)
{
    return job->clip.format != RJ_CLIP_NONE;
}

static rj_status check_drawing_tools(const rj_play *play)
{
    rj_job *job = play->job;
    bool has_tools = rj_host_has_program("xvfb-run", "") && rj_host_has_program("xauth", "") &&
                     (job->clip.format != RJ_CLIP_MP4 || rj_host_has_program("ffmpeg", ""));
    const char *lack = !job->game->clips                       ? "its manifest turns clips off"
                       : !(play->guards & RJ_GUARD_NAMESPACES) ? "the sandbox has no namespaces"
                       : !has_tools
                           ? "it needs the packages xvfb, xauth, libgl1-mesa-dri and ffmpeg"
                           : NULL;
    return lack ? rj_fail(&job->error, RJ_NOT_FOUND, "this server cannot draw %s: %s",
                          job->game->spec.id, lack)
                : RJ_OK;
}

/* The game's view, scaled to fit. A video's sides must be even. */
static rj_status size_clip(rj_job *job)
{
    rj_buffer project = {0};
    int sides[2];
    rj_status status = rj_godot_project_read(job->game->folder, &project, &job->error);
    rj_godot_view_size(&project, sides);
    rj_buffer_free(&project);
    int longer = sides[0] > sides[1] ? sides[0] : sides[1];
    int shown = job->clip.format == RJ_CLIP_MP4 ? RJ_CLIP_VIDEO_SIDE : RJ_CLIP_WINDOW_SIDE;
    for (size_t i = 0; i < RJ_COUNT(sides); i++) {
        sides[i] = sides[i] * shown / longer / 2 * 2;
        sides[i] = sides[i] > SMALLEST_WINDOW ? sides[i] : SMALLEST_WINDOW;
    }
    job->clip.width = (uint32_t)sides[0];
    job->clip.height = (uint32_t)sides[1];
    return status == RJ_OK || status == RJ_OVERLOADED ? status : RJ_GAME_UNAVAILABLE;
}

/* A long run gets its `timeout` again for each minute, and drawing in software gets more. */
static void extend_bounds(rj_play *play)
{
    const rj_job *job = play->job;
    uint64_t minutes = (uint64_t)(job->replay->inputs.frames / job->game->spec.fps / 60);
    uint64_t timeout = play->watch.timeout_ms * (minutes + 1);
    if (draws(job)) {
        timeout += (uint64_t)job->clip.seconds * RJ_CLIP_FPS * RJ_MAX_GODOT_PICTURE_MS;
        play->watch.memory_mib += RJ_GODOT_TOOLS_MIB;
    }
    play->watch.timeout_ms = timeout < INT32_MAX ? (uint32_t)timeout : INT32_MAX;
}

/* Each word is followed by a NUL. */
static void write_command(const rj_job *job, const char *program, rj_buffer *words)
{
    const rj_clip_request *clip = &job->clip;
    int fps = (int)job->game->spec.fps;
    if (draws(job))
        rj_buffer_printf(words, "xvfb-run\n--server-args=-screen 0 %dx%dx24\n", RJ_CLIP_VIDEO_SIDE,
                         RJ_CLIP_VIDEO_SIDE);
    rj_buffer_printf(words, "%s\n--main-pack\n" RJ_GODOT_PACK "\n--fixed-fps\n%d\n", program, fps);
    rj_buffer_printf(words, "--runjudge-fixed=%d\n--runjudge-job=" RJ_JOB_MARK "\n", fps);
    if (draws(job))
        rj_buffer_printf(words,
                         "--display-driver\nx11\n--rendering-method\ngl_compatibility\n"
                         "--audio-driver\nDummy\n--windowed\n--resolution\n%ux%u\n"
                         "--runjudge-width=%u\n--runjudge-height=%u\n--runjudge-film=%s\n",
                         clip->width, clip->height, clip->width, clip->height,
                         clip->format == RJ_CLIP_MP4 ? "video" : "pictures");
    else
        rj_buffer_add_text(words, "--headless\n");
    for (size_t i = 0; i < words->size; i++)
        if (words->data[i] == '\n')
            words->data[i] = '\0';
}

/* Puts the rest of the line that begins with `mark` in `said`. False if there is none. */
static bool read_marked(const char *printed, const char *mark, rj_error *said)
{
    const char *line = strstr(printed, mark);
    if (!line)
        return false;
    line += strlen(mark);
    rj_error_set(said, "%.*s", (int)strcspn(line, "\n"), line);
    return true;
}

/* The engine sometimes crashes as it shuts down, which takes nothing from a result. */
static rj_status read_result(rj_play *play, int wait_status)
{
    rj_job *job = play->job;
    char cause[RJ_MAX_CAUSE + 1];
    const char *printed = rj_buffer_text(play->watch.printed);
    rj_status status = rj_protocol_read_result(printed, play->watch.printed->size, job, cause);
    if (status == RJ_OK && job->task != RJ_TASK_PLAY)
        read_marked(printed, REMARK_MARK, &job->error);
    if (status == RJ_VERIFIER_FAILED && !read_marked(printed, PROBLEM_MARK, &job->error) &&
        wait_status != 0)
        status = rj_process_blame(wait_status, &job->error);
    return status;
}

/* The sandbox wrote it, so it is taken only if it is a plain file of a clip's size. */
static rj_status take_video(int folder, rj_job *job)
{
    struct stat info;
    int file = openat(folder, "video.mp4", O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool fits = file >= 0 && fstat(file, &info) == 0 && S_ISREG(info.st_mode) &&
                info.st_size <= RJ_MAX_CLIP_BYTES;
    char *room = fits ? rj_buffer_reserve(&job->data, (size_t)info.st_size) : NULL;
    rj_status status = RJ_OK;
    if (room && read(file, room, (size_t)info.st_size) == info.st_size)
        rj_buffer_commit(&job->data, (size_t)info.st_size);
    else
        status = rj_fail(&job->error, RJ_VERIFIER_FAILED, "the game left no video");
    rj_close(&file);
    return status;
}

/* A file's inputs may go on past the finish, and only playing them tells where that is. */
static bool clip_ends_too_late(const rj_job *job)
{
    return draws(job) && job->result.frames < job->clip.end &&
           job->result.frames < job->replay->inputs.frames;
}

static rj_status read_outcome(rj_play *play, int wait_status, int clip)
{
    rj_status status = read_result(play, wait_status);
    if (status != RJ_OK || clip < 0 || clip_ends_too_late(play->job))
        return status;
    return play->job->clip.format == RJ_CLIP_MP4 ? take_video(clip, play->job)
                                                 : rj_play_gather_clip(play, clip, "");
}

static rj_status run_game(rj_play *play, const char *engine, const char *pack_folder)
{
    rj_job *job = play->job;
    rj_buffer words = {0}, paths = {0};
    rj_program program = {engine, rj_godot_plan(play, engine, pack_folder, &paths), read_outcome};
    rj_plan *plan = &program.plan;
    plan->head.rounds = job->task == RJ_TASK_AGAIN ? 2 : 1;
    write_command(job, engine, &words);
    RJ_EACH_PATH (word, words)
        if (plan->head.command_count < RJ_MAX_COMMAND_WORDS)
            plan->command[plan->head.command_count++] = word;

    rj_status status = words.failed || paths.failed ? rj_fail_memory(&job->error)
                                                    : rj_program_play(play, &program);
    if (status == RJ_OK && job->data.size == 0 && clip_ends_too_late(job)) {
        job->clip.end = job->result.frames;
        status = rj_program_play(play, &program);
    }
    rj_buffer_free(&words);
    rj_buffer_free(&paths);
    return status;
}

rj_status rj_godot_play(rj_play *play)
{
    rj_job *job = play->job;
    const rj_clip_request asked = job->clip;
    char engine[PATH_MAX], pack_folder[PATH_MAX];
    rj_status status = draws(job) ? check_drawing_tools(play) : RJ_OK;
    if (status == RJ_OK)
        status = rj_godot_find(engine, &job->error);
    if (status == RJ_OK)
        status = rj_godot_import(play, engine, pack_folder);
    if (status == RJ_OK && draws(job))
        status = size_clip(job);
    if (status == RJ_OK) {
        extend_bounds(play);
        status = run_game(play, engine, pack_folder);
    }
    job->clip = asked;
    return status;
}
