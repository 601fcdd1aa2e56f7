/* What a kind of core must supply. Each kind is one file that defines an rj_kind, and one row of
 * the table in kinds.c. Only files in this folder include this one; the rest use kinds.h. */
#ifndef RJ_KIND_H
#define RJ_KIND_H

#include "server/cores/check.h"
#include "server/sandbox/sandbox.h"

/* One attempt at one job. */
typedef struct {
    rj_job *job;
    unsigned guards; /* the protections that this host has */
    rj_watch watch;  /* the job's bounds. Every wait for the core goes through it */
    void **kept;     /* this kind's slot in the runner: NULL at first, and after `rest` */
    bool reused;     /* set it if the job went to a kept process, which may have died while idle */
} rj_play;

#define RJ_TASK_BIT(task) (1U << (task))

/* Only `play` is required. */
typedef struct rj_kind {
    const char *name;                /* the manifest's field that selects this kind */
    const char *const *other_fields; /* more top-level fields that it reads; ends with NULL */
    bool names_file;                 /* the field's value is a file of the game's folder */
    bool is_page;                    /* players' browsers run the game's own files */
    bool stays_loaded;               /* a run costs its frames, and no program's start */
    bool name_is_common;             /* other files called game.json may have that field too */
    const char *unused_folder;       /* the editor's own, which is not published */

    /* Checks its part of the manifest, and touches no file. It runs before the common fields are
     * read, so it can put its defaults for them into `manifest`. Errors are RJ_INVALID_GAME. */
    rj_status (*read)(json_t *manifest, rj_game *game, rj_error *error);
    /* Appends the JSON members that decide a run's result. Stored digests are made from this text,
     * so what a released kind writes must never change. */
    void (*write_rules)(const rj_game *game, rj_buffer *out);
    /* Appends the JSON members that clients may see. */
    void (*write_public)(const rj_game *game, rj_buffer *out);
    /* Are the files that it names in the game's folder? Errors are RJ_INVALID_GAME. */
    rj_status (*check_files)(const rj_game *game, rj_error *error);

    /* Is the program that runs it on this host? It is asked before each job, so it must be quick.
     * Errors are RJ_GAME_UNAVAILABLE, and say what to install. */
    rj_status (*find_engine)(const rj_game *game, rj_error *error);
    /* Fills in the job's results, and gives its status: see rj_job. */
    rj_status (*play)(rj_play *play);
    /* Ends and frees what `play` left in its slot. */
    void (*rest)(void *kept);

    /* The tasks after RJ_TASK_FIRST that `play` can do, for the common check. */
    unsigned tasks;
    bool makes_videos; /* `play` can draw a clip as RJ_CLIP_MP4 */
    /* Adds findings of its own, before the common check plays anything. */
    rj_status (*inspect)(rj_check *check, rj_error *error);
    /* Takes the place of the common check. */
    rj_status (*check)(rj_check *check, rj_error *error);
} rj_kind;

extern const rj_kind rj_kind_builtin;
extern const rj_kind rj_kind_command;
extern const rj_kind rj_kind_godot;
extern const rj_kind rj_kind_library;
extern const rj_kind rj_kind_web;

/* A kind's place in the table, which is also its slot in a runner. */
size_t rj_kind_index(const rj_kind *kind);
const rj_kind *rj_kind_at(size_t index);

/* ---- For the kinds' use ---- */

/* NULL unless it is text with no NUL inside. */
const char *rj_kind_text(const json_t *json);
/* Appends the manifest's member of the kind's name, whole and with its keys in order. */
void rj_kind_write_section(const rj_game *game, rj_buffer *out);
/* Adds each key of `expressions` to the manifest's `stats`, which also names those that the game
 * reports by itself. A list of the wrong shape is left for the common reader to explain. */
rj_status rj_kind_add_stats(json_t *manifest, json_t *expressions, rj_error *error);
/* A sandbox's plan for the job's game, without a command or a scratch folder. */
rj_plan rj_play_plan(const rj_play *play);
/* Turns the job's result, and the pictures 0000.png... in `folder`, into its clip. */
rj_status rj_play_gather_clip(rj_play *play, int folder, const char *cause);

/* RJ_TASK_WASM, which is the same for every kind. */
rj_status rj_wasm_find_engine(rj_error *error);
rj_status rj_wasm_play(rj_play *play);

#endif
