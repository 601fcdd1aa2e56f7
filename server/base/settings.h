/* What an operator can set. The table that names, explains and fills these is cli/settings.c. */
#ifndef RJ_SETTINGS_H
#define RJ_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    RJ_ROLE_ALL,
    RJ_ROLE_API,
    RJ_ROLE_WORKER
} rj_role;

/* Text that was not set and has no default is NULL. */
typedef struct {
    const char *data, *database;
    const char *games;
    bool builtin;
    bool unsafe_no_sandbox;
    const char *chromium, *godot;
    bool accept_changes; /* take a version's files as they are now, though they changed */

    const char *listen, *public_url, *admin_token;
    int role; /* an rj_role */
    bool demo;
    int64_t workers, queue_size;
    int64_t max_body, max_depth, max_name;
    int64_t rate_limit;         /* writes a minute for one address; 0 lifts every address limit */
    int64_t max_pending;        /* acknowledged runs that wait for a verdict */
    int64_t address_storage;    /* bytes of runs a day from one address */
    int64_t keep_rejected_days; /* and failed runs */
    int64_t keep_rejected_size; /* in bytes */
    int64_t max_tickets;        /* unused ones, of all players together */
    int64_t clip_cache;         /* in bytes */
    const char *test_clock;     /* see rj_clock_follow */

    int64_t read_limit; /* reads a minute for one address */
    int64_t max_connections, address_connections;
    int64_t idle_timeout, request_timeout; /* in seconds */
    int64_t body_memory;                   /* in bytes, for all request bodies together */
    const char *trusted_proxies;
    const char *tls_cert, *tls_key;
    int log_format, log_level; /* an rj_log_format and an rj_log_level */

    const char *config; /* the file that settings were read from */
    const char *url;    /* of the server that `admin` talks to */
} rj_settings;

#endif
