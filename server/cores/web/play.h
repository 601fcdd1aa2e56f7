/* What a browser does for a job of a web game. */
#ifndef RJ_WEB_PLAY_H
#define RJ_WEB_PLAY_H

#include "server/cores/kind.h"
#include "server/cores/web/browser.h"

/* Before there is a job: waits for the browser's start. */
rj_status rj_web_await_start(rj_browser *browser, rj_error *error);
/* Then plays a small game of the verifier's own, and opens the browser's game as far as it goes
 * without a seed. The next call must be rj_web_replay, with no options. */
rj_status rj_web_open_ahead(rj_browser *browser, rj_error *error);

/* Plays the job's replay as fast as it goes, and fills in the job's result. `options` is a JSON
 * object for the order, or NULL. `answer` may be NULL; else it gets all that the page said. */
rj_status rj_web_replay(rj_browser *browser, rj_job *job, const char *options, json_t **answer);
/* Makes the job's clip. The browser must be Chromium. */
rj_status rj_web_film(rj_browser *browser, rj_play *play);

#endif
