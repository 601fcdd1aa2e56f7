#include "server/cores/web/play.h"

#include "common/replay/base64.h"
#include "server/base/json_writer.h"
#include "server/cores/protocol.h"
#include "server/cores/web/chromium.h"
#include "server/cores/web/manifest.h"
#include "server/cores/web/orders.h"
#include "server/formats/document.h"
#include "server/sandbox/process.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static rj_status order_without_job(rj_browser *browser, const char *action, rj_error *error)
{
    rj_buffer order = {0};
    json_t *answer = NULL;
    rj_web_order_begin(&order, action);
    rj_web_order_add_game(&order, browser->site.game);
    rj_json_end_object(&order);
    rj_status status = rj_browser_ask(browser, &order, 0, &answer, error);
    json_decref(answer);
    return status;
}

rj_status rj_web_await_start(rj_browser *browser, rj_error *error)
{
    return order_without_job(browser, "clear", error);
}

rj_status rj_web_open_ahead(rj_browser *browser, rj_error *error)
{
    rj_status status = order_without_job(browser, "warmUp", error);
    browser->site.frame_may_ask = true;
    return status == RJ_OK ? order_without_job(browser, "prepare", error) : status;
}

rj_status rj_web_replay(rj_browser *browser, rj_job *job, const char *options, json_t **answer)
{
    rj_buffer order = {0};
    json_t *said = NULL;
    rj_web_order_begin(&order, "replay");
    rj_web_order_add_job(&order, job);
    rj_json_raw(&order, "options", options ? options : "{}");
    rj_json_end_object(&order);
    rj_status status =
        rj_browser_ask(browser, &order, job->replay->inputs.frames, &said, &job->error);
    if (status == RJ_OK)
        status = rj_protocol_read_fields(said, job);
    if (status == RJ_OK && answer)
        *answer = json_incref(said);
    json_decref(said);
    return status;
}

/* ---- Clips ---- */

/* The game's window, made smaller if it is larger than a clip may be. */
static void size_clip(const rj_game *game, rj_clip_request *clip)
{
    rj_web_size size = rj_web_window(game);
    int longer = size.width > size.height ? size.width : size.height;
    int shown = longer < RJ_CLIP_WINDOW_SIDE ? longer : RJ_CLIP_WINDOW_SIDE;
    int width = size.width * shown / longer, height = size.height * shown / longer;
    clip->width = (uint32_t)(width > 0 ? width : 1);
    clip->height = (uint32_t)(height > 0 ? height : 1);
}

static rj_status open_viewer(rj_browser *browser, rj_job *job)
{
    rj_buffer order = {0};
    json_t *answer = NULL;
    rj_web_order_begin(&order, "view");
    rj_web_order_add_job(&order, job);
    rj_json_int(&order, "width", job->clip.width);
    rj_json_int(&order, "height", job->clip.height);
    rj_json_end_object(&order);
    rj_status status = rj_browser_ask(browser, &order, 0, &answer, &job->error);
    json_decref(answer);
    if (status != RJ_OK)
        return status;
    return browser->driver->resize(browser, (int)job->clip.width, (int)job->clip.height,
                                   &job->error);
}

/* Leaves in the job's result how far the game got, which is less if it ended sooner. */
static rj_status seek(rj_browser *browser, rj_job *job, uint32_t frame)
{
    rj_buffer order = {0};
    json_t *answer = NULL;
    uint32_t at = job->result.frames;
    rj_web_order_begin(&order, "seek");
    rj_json_int(&order, "frame", frame);
    rj_json_end_object(&order);
    rj_status status =
        rj_browser_ask(browser, &order, frame < at ? frame : frame - at, &answer, &job->error);
    if (status == RJ_OK)
        status = rj_protocol_read_fields(answer, job);
    json_decref(answer);
    return status;
}

/* The browser can write in `folder` too, so nothing that is already there is opened. */
static rj_status save_picture(int folder, uint32_t index, const rj_buffer *png, rj_error *error)
{
    const rj_clip_name name = rj_clip_picture_name(index);
    unlinkat(folder, name.text, 0);
    int file = openat(folder, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    rj_status status = RJ_OK;
    if (file < 0 || !rj_write_all(file, png))
        status = rj_fail(error, RJ_VERIFIER_FAILED, "cannot keep the clip's picture %s: %s",
                         name.text, strerror(errno));
    rj_close(&file);
    return status;
}

static rj_status take_picture(rj_browser *browser, int folder, uint32_t index, rj_error *error)
{
    json_t *result = NULL;
    rj_buffer png = {0};
    rj_status status =
        rj_chromium_call(browser, "Page.captureScreenshot",
                         json_pack("{s:b}", "optimizeForSpeed", true), &result, error);
    const json_t *data = rj_field(result, "data");
    if (status == RJ_OK &&
        (!json_is_string(data) ||
         rj_base64_read(json_string_value(data), json_string_length(data), &png, error) != RJ_OK))
        status = rj_fail(error, RJ_VERIFIER_FAILED, "the browser gave no picture");
    if (status == RJ_OK)
        status = save_picture(folder, index, &png, error);
    rj_buffer_free(&png);
    json_decref(result);
    return status;
}

/* Stops short, with RJ_OK, if the game ends before the window does. */
static rj_status take_pictures(rj_browser *browser, rj_job *job, rj_clip_window window, int folder)
{
    uint64_t frames = window.to - window.from;
    uint32_t count = rj_clip_distinct_pictures(window, job->game->spec.fps);
    rj_status status = RJ_OK;
    for (uint32_t i = 0; status == RJ_OK && i < count; i++) {
        uint32_t frame = window.from + (uint32_t)(((i + 1) * frames + count - 1) / count);
        status = seek(browser, job, frame);
        if (status != RJ_OK || job->result.frames < frame)
            return status;
        status = take_picture(browser, folder, i, &job->error);
    }
    /* An earlier, longer try may have left more. */
    unlinkat(folder, rj_clip_picture_name(count).text, 0);
    return status;
}

static rj_status open_pictures_folder(const rj_browser *browser, int *folder, rj_error *error)
{
    int scratch = browser->sandbox.scratch;
    mkdirat(scratch, RJ_CLIP_FOLDER, 0700);
    *folder = openat(scratch, RJ_CLIP_FOLDER, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (*folder < 0)
        return rj_fail(error, RJ_VERIFIER_FAILED, "the clip's folder: %s", strerror(errno));
    return RJ_OK;
}

rj_status rj_web_film(rj_browser *browser, rj_play *play)
{
    rj_job *job = play->job;
    const rj_clip_request asked = job->clip;
    const double fps = job->game->spec.fps;
    const uint32_t frames = job->replay->inputs.frames;
    int folder = -1;
    size_clip(job->game, &job->clip);
    rj_clip_window window = rj_clip_frames(&job->clip, fps, frames);

    rj_status status = open_viewer(browser, job);
    if (status == RJ_OK)
        status = open_pictures_folder(browser, &folder, &job->error);
    if (status == RJ_OK)
        status = take_pictures(browser, job, window, folder);
    /* A file's inputs may go on past the finish, and only playing them tells where that is. */
    if (status == RJ_OK && job->result.frames < window.to) {
        job->clip.end = job->result.frames;
        status = take_pictures(browser, job, rj_clip_frames(&job->clip, fps, frames), folder);
    }
    if (status == RJ_OK)
        status = rj_play_gather_clip(play, folder, "");
    rj_close(&folder);
    job->clip = asked;
    return status;
}
