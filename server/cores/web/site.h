/* All of the web that a sandboxed browser can see: the verifier's page, the harness, and one game's
 * files as a player gets them.
 *
 * The page (static/verifier) takes its orders through the same door. It posts its last answer to
 * /orders, and the reply is its next order. Both are JSON objects. A game's page that is opened
 * ahead does so once in its place, at an address that its policy allows. */
#ifndef RJ_WEB_SITE_H
#define RJ_WEB_SITE_H

#include "server/cores/game.h"

#define RJ_SITE_ORIGIN "http://localhost"
#define RJ_SITE_PAGE RJ_SITE_ORIGIN "/static/verifier/page.html"
#define RJ_SITE_NO_ORDER 204 /* the status of a reply to the page while there is no order */

typedef struct {
    const rj_game *game;
    rj_buffer order;  /* waits to be collected; empty once it has been */
    rj_buffer answer; /* to the last order; empty until it comes */
    bool page_loaded;
    bool frame_may_ask; /* the game's page is being opened ahead, and has run none of the game */
    uint32_t progress_reports;
    char first_missing[RJ_MAX_PATH]; /* a file that the game asked for and does not have, or "" */
} rj_site;

typedef struct {
    unsigned status;
    const char *type;
    rj_buffer policy; /* the Content-Security-Policy, or empty */
    rj_buffer body;
} rj_site_reply;

/* The names and values of the headers that every reply has. */
extern const char *const rj_site_headers[4][2];

/* `target` is a URL's path and query, as it was sent. An error ends the job. Always call
 * rj_site_reply_free. */
rj_status rj_site_answer(rj_site *site, const char *method, const char *target,
                         const rj_buffer *body, rj_site_reply *reply, rj_error *error);
void rj_site_reply_free(rj_site_reply *reply);
void rj_site_free(rj_site *site);

/* Appends the address of the game's page. */
void rj_site_write_game_url(const rj_game *game, rj_buffer *out);

#endif
