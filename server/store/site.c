#include "server/store/site.h"

#include "server/base/files.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

static void start(rj_site *site, const rj_driver *driver)
{
    *site = (rj_site){.place.driver = driver, .lock = -1};
    site->place.address = site->place.name = site->address;
}

/* SQLite takes some names, such as ":memory:" and "file:...", for other things than files. */
static rj_status name_file(rj_site *site, const char *path, const char *ending, rj_error *error)
{
    bool special = path[0] == ':' || strncmp(path, "file:", 5) == 0;
    int length =
        snprintf(site->address, sizeof site->address, "%s%s%s", special ? "./" : "", path, ending);
    if (!path[0] || (size_t)length >= sizeof site->address)
        return rj_fail(error, RJ_INVALID_REQUEST, "\"%.80s\" is empty or too long a path", path);
    return RJ_OK;
}

static rj_status open_postgres(const char *url, rj_site *site, rj_error *error)
{
    site->place.name = "PostgreSQL";
    randombytes_buf(&site->place.node, sizeof site->place.node);
    if (strncmp(url, "postgres://", 11) != 0 && strncmp(url, "postgresql://", 13) != 0)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "--database takes a URL such as postgres://USER@HOST/NAME; for SQLite, "
                       "leave it out and name a folder with --data");
    if (!rj_text_copy(site->address, sizeof site->address, url))
        return rj_fail(error, RJ_INVALID_REQUEST, "--database: the URL is too long");
    return RJ_OK;
}

rj_status rj_site_open(const rj_store_options *options, bool own, rj_site *site, rj_error *error)
{
    bool shared = options->database && options->database[0];
    start(site, shared ? &rj_postgres : &rj_sqlite);
    if (sodium_init() < 0)
        return rj_fail(error, RJ_INTERNAL, "libsodium cannot start");
    if (shared)
        return open_postgres(options->database, site, error);
    if (!options->data)
        return rj_fail(error, RJ_INVALID_REQUEST, "give --data DIR or --database URL");

    rj_status status = name_file(site, options->data, "/" RJ_DATABASE_FILE, error);
    if (status == RJ_OK && !own && access(site->address, R_OK) != 0)
        status = rj_fail(error, RJ_NOT_FOUND, "%s: %s; --data names a server's data folder",
                         site->address, strerror(errno));
    if (status == RJ_OK && own)
        status = rj_folder_make(options->data, 0700, error);
    if (status == RJ_OK && own)
        status = rj_sqlite_lock(options->data, &site->lock, error);
    return status;
}

rj_status rj_site_of_file(const char *path, rj_site *site, rj_error *error)
{
    start(site, &rj_sqlite);
    return name_file(site, path, "", error);
}

void rj_site_close(rj_site *site)
{
    if (site->lock >= 0)
        close(site->lock);
    site->lock = -1;
}
