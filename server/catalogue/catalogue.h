/* Keeps a server's games in step with the disk and the database: it loads and publishes versions,
 * ties each to its files, tries them in the sandbox, and tells the operator of their troubles.
 * Any call here may wait. `actor` is for the audit log. */
#ifndef RJ_CATALOGUE_H
#define RJ_CATALOGUE_H

#include "server/base/settings.h"
#include "server/boards/boards.h"
#include "server/verify/pool.h"

typedef struct rj_catalogue rj_catalogue;

typedef struct {
    const rj_settings *settings;
    rj_store *store;
    rj_games *games;
    rj_pool *pool;
    rj_boards *boards;
} rj_catalogue_parts;

/* Checks the parts of every manifest that are about boards and the audit. With the loading of the
 * games, that is all in a manifest that can stop a server. */
rj_status rj_catalogue_check(rj_games *games, rj_error *error);

/* Adds the published versions to the games, makes the manifests' new boards, and starts watching.
 */
rj_status rj_catalogue_open(const rj_catalogue_parts *parts, rj_catalogue **catalogue,
                            rj_error *error);
/* Stops the watching, before the pool and the store are closed. Drafts live until the close. */
void rj_catalogue_stop(rj_catalogue *catalogue);
void rj_catalogue_close(rj_catalogue *catalogue);

/* Reads --games again. After an error the games are as they were. A version whose files have
 * changed since it had runs gets RJ_TROUBLE_OTHER_FILES, unless the changes are accepted. The
 * other nodes then read their own folders, when they next look. */
rj_status rj_catalogue_reload(rj_catalogue *catalogue, bool accept_changes, const char *actor,
                              rj_error *error);

/* ---- Publishing ---- */

typedef struct {
    const rj_game *game;
    bool is_draft; /* then its digest is the draft's id */
    bool is_new;
    rj_buffer warnings; /* each is followed by a NUL; the caller frees them */
} rj_publication;

/* Unpacks a zip, checks the game in the sandbox and stores it. With `may_draft`, a web game that
 * has no manifest is kept as a draft. RJ_INVALID_GAME, RJ_VERSION_EXISTS. An error leaves nothing.
 */
rj_status rj_catalogue_publish(rj_catalogue *catalogue, int zip, bool may_draft, const char *actor,
                               rj_publication *result, rj_error *error);
/* The same for a draft's files with this manifest. After an error it is still a draft. */
rj_status rj_catalogue_publish_draft(rj_catalogue *catalogue, const char *draft,
                                     const rj_buffer *manifest, const char *actor,
                                     rj_publication *result, rj_error *error);
/* RJ_NOT_FOUND if there is no such draft. */
rj_status rj_catalogue_find_draft(rj_catalogue *catalogue, const char *draft, const rj_game **game,
                                  rj_error *error);
rj_status rj_catalogue_discard_draft(rj_catalogue *catalogue, const char *draft, rj_error *error);
/* RJ_CONFLICT for a version that is not published, or, without `force`, that has runs. */
rj_status rj_catalogue_delete(rj_catalogue *catalogue, const char *id, const char *version,
                              bool force, const char *actor, rj_error *error);

/* Appends the draft's entry in GET /v1/games as it would be with this manifest. */
rj_status rj_catalogue_preview(const rj_game *draft, const rj_buffer *manifest, rj_buffer *out,
                               rj_error *error);

/* A zip that this node is at work on. */
typedef struct {
    const char *stage;                              /* "unpacking", "checking" or "storing" */
    char id[RJ_MAX_ID + 1], version[RJ_MAX_ID + 1]; /* "" until its manifest has been read */
    int64_t done, total;                            /* bytes; 0 where there is no measure */
} rj_publishing;

size_t rj_catalogue_list_publishing(rj_catalogue *catalogue, rj_publishing list[RJ_MAX_PUBLISHING]);
/* "built_in", "folder" or "published". */
const char *rj_catalogue_source(const rj_game *game);

#endif
