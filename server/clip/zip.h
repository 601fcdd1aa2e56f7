/* Just enough of the zip format for clips: files stored as they are, since PNGs are compressed
 * already. libzip would add its cryptography libraries to every process for the sake of this. */
#ifndef RJ_ZIP_H
#define RJ_ZIP_H

#include "common/base/buffer.h"

/* Start from `(rj_zip){.out = ..., .time = ...}`. A failure sticks to `out`. */
typedef struct {
    rj_buffer *out;
    int64_t time; /* of every file, in milliseconds since 1970 */
    rj_buffer directory;
    uint32_t count, size;
} rj_zip;

void rj_zip_add(rj_zip *zip, const char *name, const void *data, size_t size);
/* Writes the directory, and frees what `zip` holds. */
void rj_zip_finish(rj_zip *zip);

typedef struct {
    const char *data;
    size_t size;
} rj_zip_bytes;

/* Takes the next file off the front of `rest`, a zip that was written here. False, and nothing is
 * taken, unless it is whole and is called `name`. */
bool rj_zip_take(rj_zip_bytes *rest, const char *name, rj_zip_bytes *file);

#endif
