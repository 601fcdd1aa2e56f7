/* Starts the server, runs its loop and stops it. */
#include "server/http/internal.h"

#include "server/base/clock.h"
#include "server/base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#define SWEEP_TIME 250

static bool watch(rj_http *http, int file, void *tag)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = tag};
    return epoll_ctl(http->poller, EPOLL_CTL_ADD, file, &event) == 0;
}

/* NULL on failure. The daemon gets a descriptor of its own for the listener, which it closes. */
static struct MHD_Daemon *start_daemon(rj_http *http)
{
    const rj_certificate *tls = rj_certificate_newest(http);
    struct MHD_OptionItem certificate[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, tls ? tls->chain.data : NULL},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, tls ? tls->key.data : NULL},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (tls ? MHD_USE_TLS : 0);
    int listener = fcntl(http->listener, F_DUPFD_CLOEXEC, 0);
    if (listener < 0)
        return NULL;
    /* clang-format off */
    struct MHD_Daemon *daemon = MHD_start_daemon(flags, 0, NULL, NULL, rj_exchange_step, http,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_CONNECTION, rj_connection_notify, http,
        MHD_OPTION_URI_LOG_CALLBACK, rj_exchange_open, http,
        MHD_OPTION_NOTIFY_COMPLETED, rj_exchange_completed, http,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)RJ_MAX_HEAD,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT32_MAX,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)http->settings->idle_timeout,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_ARRAY, &certificate[tls ? 0 : RJ_COUNT(certificate) - 1],
        MHD_OPTION_END);
    /* clang-format on */
    if (daemon && !watch(http, MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
                         &http->daemon)) {
        MHD_stop_daemon(daemon);
        return NULL;
    }
    return daemon;
}

static bool has_work(struct MHD_Daemon *daemon)
{
    MHD_UNSIGNED_LONG_LONG wait;
    return MHD_get_timeout(daemon, &wait) == MHD_YES && wait == 0;
}

static void begin_draining(rj_http *http)
{
    http->draining = true;
    http->drain_deadline = http->now + RJ_MAX_DRAIN_SECONDS * RJ_SECOND;
    close(MHD_quiesce_daemon(http->daemon));
    close(http->listener);
    http->listener = -1;
}

static void handle_event(rj_http *http, void *tag)
{
    eventfd_t rings;
    if (tag == &http->bell) {
        eventfd_read(http->bell, &rings);
        rj_exchanges_resume(http);
    } else if (tag != &http->daemon) {
        rj_connection_discard_input(tag);
    }
}

static void *run_loop(void *server)
{
    rj_http *http = server;
    int64_t next_sweep = 0;
    rj_lines_serve(http);
    for (int64_t open = 0; open > 0 || !http->draining; open = rj_connections_tidy(http)) {
        int wait = open > 0 ? SWEEP_TIME : -1;
        if (has_work(http->daemon))
            wait = 0;
        struct epoll_event events[64];
        int count = epoll_wait(http->poller, events, RJ_COUNT(events), wait);
        http->now = rj_clock_ticks();
        for (int i = 0; i < count; i++)
            handle_event(http, events[i].data.ptr);
        MHD_run(http->daemon);

        if (http->stop && !http->draining)
            begin_draining(http);
        if (http->draining || http->now >= next_sweep) {
            next_sweep = http->now + SWEEP_TIME;
            rj_connections_expire(http);
        }
    }
    return NULL;
}

static rj_status make_out_of_memory_reply(rj_http *http, rj_error *error)
{
    char problem[512];
    size_t size = rj_reply_bare_problem(problem, RJ_OVERLOADED, "out of memory");
    struct MHD_Response *reply =
        MHD_create_response_from_buffer(size, problem, MHD_RESPMEM_MUST_COPY);
    http->out_of_memory = reply;
    if (!reply ||
        MHD_add_response_header(reply, "Content-Type", "application/problem+json") != MHD_YES ||
        MHD_add_response_header(reply, "Access-Control-Allow-Origin", "*") != MHD_YES ||
        MHD_add_response_header(reply, "Retry-After", "1") != MHD_YES)
        return rj_fail_memory(error);
    return RJ_OK;
}

/* Connections must leave descriptors for the database and the workers. Where the system allows it,
 * each also gets one for a file that it is sending. */
static int64_t allow_connections(int64_t wanted)
{
    const rlim_t others = 512;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return wanted;
    if (files.rlim_cur < 2 * (rlim_t)wanted + others) {
        files.rlim_cur = 2 * (rlim_t)wanted + others;
        files.rlim_cur = files.rlim_cur < files.rlim_max ? files.rlim_cur : files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    int64_t room =
        (int64_t)(files.rlim_cur > 2 * others ? files.rlim_cur - others : files.rlim_cur / 2);
    if (room >= wanted)
        return wanted;
    rj_log(RJ_LOG_WARN,
           "the limit on open files (ulimit -n) leaves room for %" PRId64 " connections", room);
    return room;
}

static rj_status check_settings(const rj_settings *settings, rj_error *error)
{
    const char *token = settings->admin_token, *url = settings->public_url;
    size_t length = 0;
    while (token && token[length] > ' ' && token[length] <= '~')
        length++;
    if (length == 0 || length > RJ_MAX_BEARER || token[length])
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "the admin token must be 1 to %d ASCII characters, with no spaces",
                       RJ_MAX_BEARER);
    if (url && ((strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0) ||
                strpbrk(url, " ?#")))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "--public-url: \"%s\" is not a URL such as https://scores.example.com", url);
    if (settings->tls_key && !settings->tls_cert)
        return rj_fail(error, RJ_INVALID_REQUEST, "--tls-key needs --tls-cert");
    return RJ_OK;
}

static rj_status open_loop(rj_http *http, rj_error *error)
{
    http->poller = epoll_create1(EPOLL_CLOEXEC);
    http->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (!watch(http, http->bell, &http->bell))
        return rj_fail(error, RJ_OVERLOADED, "cannot watch sockets: %s", strerror(errno));
    http->daemon = start_daemon(http);
    if (!http->daemon)
        return rj_fail(error, RJ_OVERLOADED, "cannot start the HTTP server: %s", strerror(errno));
    int failure = pthread_create(&http->loop, NULL, run_loop, http);
    if (failure != 0)
        return rj_fail(error, RJ_OVERLOADED, "cannot start a thread: %s", strerror(failure));
    return RJ_OK;
}

static rj_http *make_server(const rj_settings *settings, const rj_route *routes, rj_app *app)
{
    rj_http *http = calloc(1, sizeof *http);
    if (!http || sodium_init() < 0 || !(http->rates = rj_rates_open(60 * RJ_SECOND))) {
        free(http);
        return NULL;
    }
    http->settings = settings;
    http->routes = routes;
    http->app = app;
    http->listener = http->poller = http->bell = -1;
    http->max_connections = allow_connections(settings->max_connections);
    randombytes_buf(&http->next_id, sizeof http->next_id);
    randombytes_buf(&http->client_key, sizeof http->client_key);
    http->client_key |= 1;
    crypto_generichash(http->token_hash, sizeof http->token_hash,
                       (const uint8_t *)settings->admin_token, strlen(settings->admin_token), NULL,
                       0);
    pthread_mutex_init(&http->finished_lock, NULL);
    STAILQ_INIT(&http->finished);
    for (int phase = 0; phase < RJ_PHASE_COUNT; phase++)
        TAILQ_INIT(&http->phases[phase]);
    return http;
}

static rj_status open_pools(rj_http *http, rj_error *error)
{
    static const unsigned threads[RJ_POOL_COUNT] = {RJ_MAX_READ_THREADS, RJ_MAX_WRITE_THREADS,
                                                    RJ_MAX_BULK_THREADS, RJ_MAX_ADMIN_THREADS};
    for (int pool = 0; pool < RJ_POOL_COUNT; pool++)
        if (!(http->pools[pool] = rj_threads_open(threads[pool])))
            return rj_fail_memory(error);
    return RJ_OK;
}

static void free_server(rj_http *http)
{
    for (int pool = 0; pool < RJ_POOL_COUNT; pool++)
        rj_threads_close(http->pools[pool]);
    if (http->daemon)
        MHD_stop_daemon(http->daemon);
    if (http->out_of_memory)
        MHD_destroy_response(http->out_of_memory);
    const int files[] = {http->listener, http->poller, http->bell};
    for (size_t i = 0; i < RJ_COUNT(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    rj_log_stop();
    rj_body_fields_free(http);
    rj_rates_close(http->rates);
    rj_certificate_release(rj_certificate_newest(http));
    free(http);
}

rj_status rj_http_start(const rj_settings *settings, const rj_route *routes, rj_app *app,
                        rj_key_finder *find_key, rj_http **result, rj_error *error)
{
    rj_status status = check_settings(settings, error);
    if (status != RJ_OK)
        return status;
    rj_http *http = make_server(settings, routes, app);
    if (!http)
        return rj_fail_memory(error);
    http->find_key = find_key;
    rj_budget_configure(settings);
    signal(SIGPIPE, SIG_IGN);

    size_t scheme =
        (size_t)snprintf(http->url, sizeof http->url, "http%s://", settings->tls_cert ? "s" : "");
    status = rj_proxies_read(settings->trusted_proxies, &http->proxies, error);
    if (status == RJ_OK)
        status = open_pools(http, error);
    if (status == RJ_OK)
        status = rj_body_fields_load(http, error);
    if (status == RJ_OK && settings->tls_cert)
        status = rj_http_read_certificate(http, error);
    if (status == RJ_OK)
        status = make_out_of_memory_reply(http, error);
    if (status == RJ_OK)
        status = rj_listen(settings->listen, &http->listener, http->url + scheme,
                           sizeof http->url - scheme, error);
    if (status == RJ_OK)
        status = rj_log_start(error);
    if (status == RJ_OK)
        status = open_loop(http, error);
    if (status == RJ_OK)
        *result = http;
    else
        free_server(http);
    return status;
}

const char *rj_http_url(const rj_http *http)
{
    return http->url;
}

void rj_http_stop(rj_http *http)
{
    if (!http)
        return;
    http->stop = true;
    eventfd_write(http->bell, 1);
    pthread_join(http->loop, NULL);
    free_server(http);
}
