/* A browser in a sandbox, with the verifier's page open. It plays one job and is then closed, so
 * nothing of one run can reach another. All that comes from it is untrusted. */
#ifndef RJ_WEB_BROWSER_H
#define RJ_WEB_BROWSER_H

#include "server/cores/web/keys.h"
#include "server/cores/web/site.h"
#include "server/sandbox/sandbox.h"

typedef struct rj_browser rj_browser;

#define RJ_WHEEL_PIXELS 100       /* in one notch */
#define RJ_BROWSER_START_MS 60000 /* for the browser itself, which is not the game's to pay for */

/* One thing that a player does. */
typedef struct {
    enum {
        RJ_INPUT_KEY,
        RJ_INPUT_MOVE,
        RJ_INPUT_BUTTON,
        RJ_INPUT_TOUCH,
        RJ_INPUT_WHEEL,
    } type;
    bool down; /* a key, button or finger; the wheel's direction */
    rj_web_key key;
    int button; /* as MouseEvent.button */
    int x, y;   /* of the pointer or the finger */
} rj_web_input;

typedef struct {
    const struct rj_browser_driver *driver;
    const char *program;
    unsigned guards;
    const rj_game *game;
    bool unseen; /* it will only replay: no picture is taken of it, and nothing is played live */
} rj_browser_options;

/* What differs between Chromium and Firefox. */
typedef struct rj_browser_driver {
    const char *name;
    const char *advice; /* for when it does not start */
    bool needs_loopback;
    size_t size; /* of its own struct, which begins with an rj_browser */
    /* Starts the program with rj_browser_launch, and does not wait for the page. */
    rj_status (*start)(rj_browser *browser, const rj_browser_options *options, rj_error *error);
    /* Waits until the browser asks for something, and answers from its site. */
    rj_status (*serve)(rj_browser *browser, rj_error *error);
    /* These two are for after the page has answered an order. The window's size matters only for
     * pictures and input. Input goes the way of a real device's. */
    rj_status (*resize)(rj_browser *browser, int width, int height, rj_error *error);
    rj_status (*send_input)(rj_browser *browser, const rj_web_input *input, rj_error *error);
    /* Frees what its own struct holds. It is called whether or not `start` succeeded. */
    void (*stop)(rj_browser *browser);
} rj_browser_driver;

struct rj_browser {
    const rj_browser_driver *driver;
    rj_sandbox sandbox;
    rj_site site;
    rj_watch *watch; /* of the job that it serves */
};

/* Starts one, which `watch` then bounds. After an error `*browser` is NULL. */
rj_status rj_browser_start(const rj_browser_options *options, rj_watch *watch, rj_browser **browser,
                           rj_error *error);
/* Another watch bounds it from now on. NULL leaves it with none. */
void rj_browser_set_watch(rj_browser *browser, rj_watch *watch);
/* Has the page carry out `order`, which is taken over, and gives its answer. The time limit starts
 * anew, and again whenever the page reports progress, as often as `frames` frames account for.
 * RJ_GAME_UNAVAILABLE if the browser does not work on this host. */
rj_status rj_browser_ask(rj_browser *browser, rj_buffer *order, uint32_t frames, json_t **answer,
                         rj_error *error);
/* Has it end, without waiting. Only rj_browser_close may follow. */
void rj_browser_dismiss(rj_browser *browser);
/* Ends it and frees it. NULL is allowed. */
void rj_browser_close(rj_browser *browser);

/* ---- For the drivers ---- */

/* Starts `command`, which ends with NULL, in a sandbox that shows the program's folder and no
 * game. The sandbox's channel is the command's descriptors 3 and 4. */
rj_status rj_browser_launch(rj_browser *browser, const rj_browser_options *options,
                            const char *const *command, rj_error *error);
/* For when the browser has gone: waits for its end, and says what that means for the job. */
rj_status rj_browser_blame(rj_browser *browser, rj_error *error);

#endif
