/* What the files of this folder share.
 *
 * The order of locks: `fetching`, `changing`, then the store's or a version's. `listing` is a leaf.
 *
 * One thread watches, about once a second. It hands what takes long to two others, which exist only
 * while they have work: one fetches and sweeps archives, and one plays trial runs. */
#ifndef RJ_CATALOGUE_INTERNAL_H
#define RJ_CATALOGUE_INTERNAL_H

#include "server/base/threads.h"
#include "server/catalogue/catalogue.h"
#include "server/games/version.h"
#include "server/store/archives.h"

#include <limits.h>

#define RJ_DRAFT_ENDING "-draft" /* of a draft's folder */

struct rj_catalogue {
    rj_catalogue_parts parts;
    rj_threads *threads;
    int cancel; /* an eventfd that stops a trial run */
    atomic_bool stopping, keeping_archives, trying;
    _Atomic int64_t sweep_due; /* in ticks */

    pthread_mutex_t fetching; /* held while a stored archive is unpacked */
    pthread_mutex_t changing; /* held for any change to the set of games; guards `drafts` */
    rj_version *drafts;       /* every one that this node has had, by next_kept */
    int64_t reloaded; /* the last reload in the audit log that it has followed; under `changing` */

    pthread_mutex_t listing; /* guards `uploads` */
    struct rj_upload_slot {
        rj_archive_id archive; /* "" for a free slot */
        rj_publishing progress;
    } uploads[RJ_MAX_PUBLISHING];
};

/* ---- catalogue.c. Each needs `changing`. ---- */

/* Makes a staged set the server's, or closes it after an error. */
rj_status rj_catalogue_commit(rj_catalogue *catalogue, rj_games *staged, rj_status status);
/* Adds one version, which it owns whatever the status. */
rj_status rj_catalogue_put(rj_catalogue *catalogue, rj_version *version, rj_error *error);
void rj_catalogue_add_event(rj_db *db, const char *actor, const char *action, const rj_game *game);

/* ---- published.c ---- */

void rj_archive_folder(const rj_catalogue *catalogue, const char *id, bool draft,
                       char folder[PATH_MAX]);
/* Learns what has been published and deleted. It needs `changing`. */
rj_status rj_published_follow(rj_catalogue *catalogue, rj_error *error);
/* Does any version need its files from the database now? */
bool rj_published_wanted(rj_catalogue *catalogue);
/* Fetches those files, newest version first, beginning none after `deadline` in ticks. */
void rj_published_fetch(rj_catalogue *catalogue, int64_t deadline);
/* Deletes what has been discarded or abandoned, from the database and from this node's disk. */
void rj_published_sweep(rj_catalogue *catalogue, bool at_start);
/* Copies a stored zip into a file without a name, which the caller closes. */
rj_status rj_published_read_zip(rj_catalogue *catalogue, const rj_archive *archive, int *zip,
                                rj_error *error);
/* RJ_NOT_FOUND unless it is in `state`. `manifest` may be NULL. */
rj_status rj_published_read_row(rj_catalogue *catalogue, const char *id, rj_archive_state state,
                                rj_archive *archive, rj_buffer *manifest, rj_error *error);
/* Loads the archive's version from `folder`. It fails unless that holds just what was published. */
rj_status rj_published_load(const rj_archive *archive, const char *folder, rj_version **version,
                            rj_error *error);
rj_status rj_published_write_manifest(const char *folder, const rj_buffer *manifest,
                                      rj_error *error);

/* ---- publish.c ---- */

/* Tells other nodes that this one's uploads are not abandoned. */
void rj_publish_keep_alive(rj_catalogue *catalogue);

/* ---- trials.c. Only one of these runs at a time. ---- */

/* Only sees whether each version's engine and sandbox are there, which is quick. */
void rj_trials_find_engines(rj_catalogue *catalogue);
bool rj_trials_wanted(rj_catalogue *catalogue);
void rj_trials_run(rj_catalogue *catalogue);

#endif
