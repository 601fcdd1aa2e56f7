#include "server/cli/demo.h"

#include "common/shmup/shmup.h"
#include "server/base/clock.h"
#include "server/base/embedded.h"
#include "server/base/files.h"
#include "server/cores/web/chromium.h"
#include "server/formats/replay_json.h"

#include <inttypes.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

#define EMBEDDED_GAME "demo/"

typedef struct {
    const char *name;
    rj_shmup_bot_options play;
    int64_t forgery; /* added to the true score */
} contestant;

static const contestant contestants[] = {
    {"bot-one", {.seed = 101, .frames = 7200}, 0},
    {"bot-two", {.seed = 102, .frames = 5400}, 0},
    {"bot-three", {.seed = 103, .frames = 3600}, 0},
    {"bot-four", {.seed = 104, .frames = 2400}, 0},
    {"bot-five", {.seed = 105, .frames = 1200}, 0},
    {"bot-forger", {.seed = 106, .frames = 1200}, 9000000},
};

/* A file that is right is left alone: another server may be judging by it. */
static rj_status update_file(const char *folder, const rj_embedded *file, rj_error *error)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, file->name + strlen(EMBEDDED_GAME)) >=
        PATH_MAX)
        return rj_fail(error, RJ_INVALID_REQUEST, "--data: the path is too long");
    rj_buffer old = {0};
    rj_error ignored;
    bool is_right = rj_file_read(path, file->size, &old, &ignored) == RJ_OK &&
                    strcmp(rj_buffer_text(&old), file->data) == 0;
    rj_buffer_free(&old);
    return is_right ? RJ_OK : rj_file_write(path, file->data, file->size, error);
}

rj_status rj_demo_write_game(const char *data, char folder[PATH_MAX], rj_error *error)
{
    snprintf(folder, PATH_MAX, "%s/demo", data);
    rj_status status = rj_folder_make(data, 0700, error);
    if (status == RJ_OK)
        status = rj_folder_make(folder, 0755, error);
    for (const rj_embedded *file = rj_embedded_files; status == RJ_OK && file->name; file++)
        if (strncmp(file->name, EMBEDDED_GAME, strlen(EMBEDDED_GAME)) == 0)
            status = update_file(folder, file, error);
    return status;
}

static rj_status write_run(const contestant *who, json_t **document, rj_error *error)
{
    rj_replay replay = {0};
    rj_buffer text = {0};
    rj_status status = rj_shmup_bot(&who->play, &replay, error);
    replay.score += who->forgery;
    if (status == RJ_OK)
        status = rj_replay_write(&replay, RJ_RLE, &text, error);
    if (status == RJ_OK)
        status = rj_document_read_json(text.data, text.size, 4, document, error);
    rj_buffer_free(&text);
    rj_replay_free(&replay);
    return status;
}

typedef struct {
    const contestant *who;
    sem_t answered;
    rj_status status;
    rj_error *error;
} posting;

static void print_verdict(void *context, rj_status status, const rj_run_view *view, bool resent,
                          const rj_error *error)
{
    posting *work = context;
    (void)resent;
    work->status = status;
    if (status == RJ_OK)
        printf("  %-10s claims %8" PRId64 "  %s%s%s\n", work->who->name, view->run.claimed_score,
               rj_run_statuses[view->run.status], view->run.code == RJ_OK ? "" : ": ",
               view->run.why.detail);
    else
        *work->error = *error;
    sem_post(&work->answered);
}

static rj_status post(rj_app *app, const rj_board *board, const contestant *who, rj_error *error)
{
    int64_t now = rj_clock_now();
    rj_upload upload = {.board = board, .received_at = now, .number = rj_number_next(now)};
    rj_status status = write_run(who, &upload.document, error);
    if (status == RJ_OK)
        status = rj_player_name_guest(who->name, app->settings->max_name, &upload.player, error);
    if (status != RJ_OK) {
        json_decref(upload.document);
        return status;
    }
    rj_guest_identify(app->secret, upload.address, &(rj_guest_proof){""}, &upload.player);

    posting work = {.who = who, .error = error};
    sem_init(&work.answered, 0, 0);
    rj_runs_submit(app->runs, &upload, print_verdict, &work);
    while (sem_wait(&work.answered) != 0)
        continue; /* a signal */
    sem_destroy(&work.answered);
    return work.status;
}

/* The token itself is not printed, since a service's output is kept in logs. */
static void print_next_steps(const rj_settings *settings, const char *url)
{
    char browser[PATH_MAX];
    rj_error missing;
    printf("\nPlay an ordinary browser game, and see it verified:\n"
           "  %s/play?board=skyline\n",
           url);
    if (rj_chromium_find(browser, &missing) != RJ_OK)
        printf("  Its runs will wait: %s\n", missing.detail);
    printf("Add your own, by dropping its zip on:\n"
           "  %s/admin\n"
           "  Sign in with the admin token, which is in %s/admin-token unless you have set one.\n"
           "Open %s for the boards and their runs, or try:\n"
           "  curl %s/v1/boards/shmup/entries\n"
           "  curl %s/v1/boards/shmup/runs -d guest=me -d score=999 -d inputs=GGGGHHHHIIII\n\n",
           url, settings->data, url, url, url);
}

rj_status rj_demo_run(rj_app *app, const char *url, rj_error *error)
{
    rj_board board;
    rj_status status = rj_boards_find(app->boards, "shmup", &board, error);
    if (status == RJ_OK)
        printf("\nPosting runs to the board shmup:\n");
    for (size_t i = 0; i < RJ_COUNT(contestants) && status == RJ_OK; i++)
        status = post(app, &board, &contestants[i], error);
    if (status == RJ_OK)
        print_next_steps(app->settings, url);
    fflush(stdout);
    return status;
}
