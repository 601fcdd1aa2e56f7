#include "server/base/files.h"

#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

rj_status rj_file_read(const char *path, size_t limit, rj_buffer *contents, rj_error *error)
{
    enum {
        PIECE = 65536
    };
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file)
        return rj_fail(error, RJ_NOT_FOUND, "%s: %s", path, strerror(errno));

    rj_status status = RJ_OK;
    for (size_t total = 0; status == RJ_OK && !feof(file);) {
        char *room = rj_buffer_reserve(contents, PIECE);
        if (!room) {
            status = rj_fail_memory(error);
            break;
        }
        size_t size = fread(room, 1, PIECE, file);
        rj_buffer_commit(contents, size);
        total += size;
        if (ferror(file))
            status = rj_fail(error, RJ_NOT_FOUND, "%s: %s", path, strerror(errno));
        else if (total > limit)
            status = rj_fail(error, RJ_TOO_LARGE, "%s: more than %zu bytes", path, limit);
    }
    if (file != stdin)
        fclose(file);
    return status;
}

rj_status rj_file_read_text(const char *path, size_t limit, rj_buffer *text, rj_error *error)
{
    rj_buffer bytes = {0};
    rj_status status = rj_file_read(path, limit, &bytes, error);
    if (status == RJ_OK &&
        (status = rj_text_decode(rj_buffer_text(&bytes), bytes.size, text, error)) != RJ_OK)
        rj_error_at(error, "%s", path);
    rj_buffer_free(&bytes);
    return status;
}

rj_status rj_file_write(const char *path, const void *data, size_t size, rj_error *error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "wbe");
    bool written = file && (size == 0 || fwrite(data, 1, size, file) == size);
    if (file && (file == stdout ? fflush(file) : fclose(file)) != 0)
        written = false;
    return written ? RJ_OK : rj_fail(error, RJ_INTERNAL, "%s: %s", path, strerror(errno));
}

static rj_status make_one_folder(const char *path, unsigned mode, rj_error *error)
{
    struct stat found;
    if (mkdir(path, mode) == 0)
        return RJ_OK;
    const int cause = errno == EEXIST ? ENOTDIR : errno;
    if (stat(path, &found) == 0 && S_ISDIR(found.st_mode))
        return RJ_OK;
    return rj_fail(error, RJ_INTERNAL, "cannot make the folder %s: %s", path, strerror(cause));
}

rj_status rj_folder_make(const char *path, unsigned mode, rj_error *error)
{
    char part[PATH_MAX];
    if (!rj_text_copy(part, sizeof part, path) || !path[0])
        return rj_fail(error, RJ_INVALID_REQUEST, "\"%.80s\" cannot name a folder", path);
    for (char *slash = strchr(part + 1, '/'); slash && slash[1]; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        rj_status status = make_one_folder(part, 0777, error);
        if (status != RJ_OK)
            return status;
        *slash = '/';
    }
    return make_one_folder(path, mode, error);
}

int rj_file_open_unnamed(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.unnamed-XXXXXX", folder);
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    return file;
}
