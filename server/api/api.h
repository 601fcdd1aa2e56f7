/* The handlers that routes.c names, one file for each resource, and what they share. */
#ifndef RJ_API_H
#define RJ_API_H

#include "server/catalogue/catalogue.h"
#include "server/http/http.h"
#include "server/keys/keys.h"
#include "server/players/guests.h"
#include "server/runs/runs.h"

#include <stdatomic.h>

struct rj_app {
    const rj_settings *settings;
    const rj_secret *secret;
    rj_store *store;
    rj_games *games;
    rj_pool *pool;
    rj_boards *boards;
    rj_catalogue *catalogue;
    rj_runs *runs;
    rj_keys *keys;
    struct rj_sign_in_desk *sign_ins;
    struct rj_clips *clips;
    struct rj_webhooks *webhooks;
    atomic_bool stopping;
};

extern const rj_route rj_api_routes[], rj_api_worker_routes[];

/* What an admin's request does, for the audit log. */
#define RJ_DEED(request, reason)                                                                   \
    (&(rj_deed){(request)->actor.name, (reason), (request)->received_at})

/* keys.c */
rj_key_finder rj_api_find_key;

/* ---- shared.c ---- */

/* The number behind an id. RJ_NOT_FOUND. */
rj_status rj_api_read_id(const rj_app *app, rj_id_kind kind, const char *id, int64_t *number,
                         rj_error *error);
void rj_api_write_id(const rj_app *app, rj_buffer *out, const char *key, rj_id_kind kind,
                     int64_t number);
/* Who is looking, by the request's token if it has one. RJ_UNAUTHORIZED for a bad one. */
rj_status rj_api_read_viewer(rj_app *app, const rj_request *request, rj_viewer *viewer,
                             rj_error *error);
/* Who is posting: the token's player, or else the document's `guest`. It counts as a write of
 * that player. `proof` becomes a guest's own, or a new one, and is "" for anybody else. */
rj_status rj_api_read_poster(rj_app *app, const rj_request *request, const json_t *document,
                             rj_player *player, rj_guest_proof *proof, rj_reply *reply);
/* Reads `proof`, which is "" where it is absent. */
rj_status rj_api_read_proof(const json_t *document, rj_guest_proof *proof, rj_error *error);
/* Replies with a replay as a download named `name`, in its own encoding or ?encoding=. Unless it is
 * `claimed`, it has no score. */
rj_status rj_api_reply_replay(const rj_request *request, const rj_replay *replay, bool claimed,
                              const char *name, rj_reply *reply);
/* The `limit` and `cursor` of a list whose cursor is the id of the last item shown. */
rj_status rj_api_read_paging(const rj_app *app, const rj_request *request, rj_id_kind kind,
                             int64_t *limit, int64_t *before, rj_error *error);

/* The board, or the id, that a list is narrowed to by a parameter; 0 where that is absent. */
rj_status rj_api_read_board_filter(rj_app *app, const rj_request *request, int64_t *number,
                                   rj_error *error);
rj_status rj_api_read_id_filter(const rj_app *app, const rj_request *request, const char *name,
                                rj_id_kind kind, int64_t *number, rj_error *error);

/* Replies with a page of a player's accepted runs, newest first. (run_lists.c) */
rj_status rj_api_reply_player_runs(rj_app *app, const rj_request *request, int64_t player,
                                   rj_reply *reply);

typedef rj_status rj_api_handler(rj_app *app, const rj_request *request, rj_reply *reply);
typedef bool rj_api_quick(rj_app *app, const rj_request *request, rj_reply *reply);

/* uploads.c, runs.c, run_lists.c, tickets.c, decisions.c, events.c, reverify.c, games.c */
rj_api_handler rj_api_upload, rj_api_get_run, rj_api_download_replay, rj_api_admin_get_run,
    rj_api_admin_download_replay, rj_api_admin_list_runs, rj_api_review_queue, rj_api_rejections,
    rj_api_issue_ticket, rj_api_seal, rj_api_decide, rj_api_list_events, rj_api_start_reverify,
    rj_api_get_reverify, rj_api_list_games, rj_api_get_wasm, rj_api_convert, rj_api_reload_games;
/* games.c, game_files.c, publishing.c */
rj_api_handler rj_api_admin_list_games, rj_api_get_game_file, rj_api_publish, rj_api_delete_game,
    rj_api_preview_draft, rj_api_get_draft, rj_api_publish_draft, rj_api_discard_draft;
/* replays.c */
rj_api_handler rj_api_find_replay_boards;
/* runs.c, retries.c */
rj_api_handler rj_api_download_file, rj_api_admin_download_file, rj_api_retry_runs;
/* boards.c, entries.c */
rj_api_handler rj_api_list_boards, rj_api_get_board, rj_api_list_periods, rj_api_put_board,
    rj_api_delete_board, rj_api_list_entries;
rj_api_quick rj_api_list_entries_quick;
/* board_edits.c, player_entries.c, reverify.c */
rj_api_handler rj_api_save_levels, rj_api_delete_levels, rj_api_player_entries,
    rj_api_start_release, rj_api_list_jobs;
/* players.c, admin_players.c */
rj_api_handler rj_api_register, rj_api_get_player, rj_api_player_runs, rj_api_rename,
    rj_api_new_token, rj_api_erase, rj_api_admin_find_players, rj_api_admin_vouch,
    rj_api_admin_get_player, rj_api_admin_erase, rj_api_ban, rj_api_unban, rj_api_bring_runs,
    rj_api_edit_player, rj_api_merge, rj_api_admin_link_code, rj_api_admin_sign_out,
    rj_api_admin_remove_identity;
/* devices.c, player_data.c, words.c */
rj_api_handler rj_api_list_tokens, rj_api_end_token, rj_api_link_code, rj_api_new_recovery,
    rj_api_list_identities, rj_api_remove_identity, rj_api_player_data, rj_api_admin_player_data,
    rj_api_get_words, rj_api_put_words;
/* sign_ins.c, providers.c */
rj_api_handler rj_api_sign_in, rj_api_add_identity, rj_api_sign_in_callback, rj_api_confirm_sign_in,
    rj_api_list_providers, rj_api_admin_list_providers, rj_api_put_provider, rj_api_delete_provider;
/* keys.c */
rj_api_handler rj_api_get_actor, rj_api_list_keys, rj_api_add_key, rj_api_revoke_key;
/* gamejolt/ */
rj_api_handler rj_api_gamejolt, rj_api_put_gamejolt, rj_api_delete_gamejolt;
/* webhooks.c */
rj_api_handler rj_api_list_webhooks, rj_api_get_webhook, rj_api_put_webhook, rj_api_delete_webhook,
    rj_api_test_webhook, rj_api_list_deliveries, rj_api_redeliver;
/* site.c */
rj_api_handler rj_api_get_site, rj_api_edit_site, rj_api_set_logo, rj_api_get_logo,
    rj_api_site_preview;
/* clips.c */
rj_api_handler rj_api_run_preview, rj_api_clip_png, rj_api_clip_zip, rj_api_clip_mp4,
    rj_api_admin_clip_mp4;
/* operations.c, pages.c */
rj_api_handler rj_api_health, rj_api_ready, rj_api_metrics, rj_api_openapi, rj_api_page,
    rj_api_shared_page, rj_api_embed, rj_api_static;

#endif
