#include "server/data/data.h"
#include "server/store/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* SQLite cannot use a pipe, so a backup on its way through one rests in a temporary file. */
static rj_status make_spool(char path[PATH_MAX], FILE **file, rj_error *error)
{
    const char *folder = getenv("TMPDIR");
    snprintf(path, PATH_MAX, "%s/runjudge-backup-XXXXXX", folder && folder[0] ? folder : "/tmp");
    int made = mkostemp(path, O_CLOEXEC);
    *file = made < 0 ? NULL : fdopen(made, "wb");
    if (*file)
        return RJ_OK;
    rj_error_set(error, "%s: %s", path, strerror(errno));
    if (made >= 0) {
        close(made);
        unlink(path);
    }
    return RJ_STORAGE_UNAVAILABLE;
}

static rj_status pour(FILE *from, FILE *to, rj_error *error)
{
    char piece[65536];
    bool fine = from != NULL;
    while (fine && !feof(from)) {
        size_t size = fread(piece, 1, sizeof piece, from);
        fine = !ferror(from) && fwrite(piece, 1, size, to) == size;
    }
    if (fine && fflush(to) == 0)
        return RJ_OK;
    return rj_fail(error, RJ_STORAGE_UNAVAILABLE, "cannot copy the backup: %s", strerror(errno));
}

static bool same_file(const char *left, const char *right)
{
    struct stat a, b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* A server keeps its log beside its database, under that name; a backup never has one. */
static bool is_live(const char *path, const rj_snapshot *source)
{
    static const char *const endings[] = {"", "-wal", "-shm"};
    char other[PATH_MAX + 8];
    for (size_t i = 0; i < RJ_COUNT(endings); i++) {
        snprintf(other, sizeof other, "%s%s", source->site.address, endings[i]);
        if (same_file(path, other))
            return true;
    }
    snprintf(other, sizeof other, "%s-shm", path);
    return access(other, F_OK) == 0;
}

/* Both directions: nobody wants to learn of damage on the day that they need the copy. */
static rj_status copy(const char *command, rj_snapshot *from, rj_draft *to, rj_error *error)
{
    rj_progress progress = {.command = command};
    rj_status status = rj_snapshot_inspect(from, error);
    if (status == RJ_OK)
        status = rj_draft_copy(to, from, &progress, error);
    return status == RJ_OK ? rj_draft_publish(to, error) : status;
}

static rj_status back_up(const rj_store_options *from, const char *path, bool replace,
                         rj_error *error)
{
    rj_snapshot snapshot;
    rj_status status = rj_snapshot_open(from, &snapshot, error);
    if (status == RJ_OK && is_live(path, &snapshot))
        status = rj_fail(error, RJ_CONFLICT, "%s is a server's database; name another file", path);
    if (status == RJ_OK) {
        rj_draft draft;
        status = rj_draft_open_file(path, replace, &draft, error);
        if (status == RJ_OK)
            status = copy("backup", &snapshot, &draft, error);
        rj_draft_close(&draft);
    }
    rj_snapshot_close(&snapshot);
    return status;
}

rj_status rj_data_backup(const rj_store_options *from, const char *path, bool replace,
                         rj_error *error)
{
    if (strcmp(path, "-") != 0)
        return back_up(from, path, replace, error);

    char spool[PATH_MAX];
    FILE *file;
    rj_status status = make_spool(spool, &file, error);
    if (status != RJ_OK)
        return status;
    fclose(file);
    status = back_up(from, spool, true, error);
    file = fopen(spool, "rbe");
    unlink(spool);
    if (status == RJ_OK)
        status = pour(file, stdout, error);
    if (file)
        fclose(file);
    return status;
}

static rj_status expect_backup(const char *path, const char *name, rj_error *error)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    rj_status status = RJ_OK;
    if (file < 0 || read(file, start, sizeof start) < 0)
        status = rj_fail(error, RJ_NOT_FOUND, "%s: %s", name, strerror(errno));
    else if (memcmp(start, magic, sizeof magic) != 0)
        status = rj_fail(error, RJ_INVALID_REQUEST, "%s is not a backup%s", name,
                         start[0] == '{'      ? "; `runjudge import` reads an export"
                         : start[0] == '\x1f' ? "; unpack it first"
                                              : "");
    if (file >= 0)
        close(file);
    return status;
}

static rj_status restore(const char *path, const char *name, const rj_store_options *to,
                         bool replace, rj_error *error)
{
    rj_status status = expect_backup(path, name, error);
    if (status != RJ_OK)
        return status;
    rj_snapshot snapshot;
    status = rj_snapshot_open_file(path, &snapshot, error);
    if (status == RJ_OK) {
        rj_draft draft;
        status = rj_draft_open(to, replace, &draft, error);
        if (status == RJ_OK)
            status = copy("restore", &snapshot, &draft, error);
        rj_draft_close(&draft);
    }
    /* The store's own message would name the spool, and advise restoring a backup. */
    if (snapshot.db && snapshot.db->corrupt)
        rj_error_set(error, "%s is corrupt or cut short; use another backup", name);
    rj_snapshot_close(&snapshot);
    return status;
}

rj_status rj_data_restore(const char *path, const rj_store_options *to, bool replace,
                          rj_error *error)
{
    struct stat found;
    bool piped = strcmp(path, "-") == 0;
    if (!piped && (stat(path, &found) != 0 || !S_ISFIFO(found.st_mode)))
        return restore(path, path, to, replace, error);

    char spool[PATH_MAX];
    FILE *file;
    rj_status status = make_spool(spool, &file, error);
    if (status != RJ_OK)
        return status;
    FILE *from = piped ? stdin : fopen(path, "rbe");
    status = pour(from, file, error);
    if (from && !piped)
        fclose(from);
    fclose(file);
    if (status == RJ_OK)
        status = restore(spool, piped ? "standard input" : path, to, replace, error);
    unlink(spool);
    return status;
}
