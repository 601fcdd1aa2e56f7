#include "server/clip/zip.h"

#include <string.h>
#include <time.h>
#include <zlib.h>

enum {
    FILE_SIGNATURE = 0x04034b50,
    ENTRY_SIGNATURE = 0x02014b50,
    END_SIGNATURE = 0x06054b50,
    VERSION = 10,
    MADE_ON_UNIX = 3 << 8,
    FILE_MODE = 0100644,

    SIZE_OFFSET = 18, /* in a file's header */
    NAME_SIZE_OFFSET = 26,
    HEADER_SIZE = 30,
};

static void put(rj_buffer *out, uint64_t value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        rj_buffer_add_byte(out, (int)(value >> 8 * i & 0xff));
}

static uint32_t get(const char *from, int bytes)
{
    uint32_t value = 0;
    for (int i = 0; i < bytes; i++)
        value |= (uint32_t)(uint8_t)from[i] << 8 * i;
    return value;
}

/* MS-DOS's date and time, which begin in 1980. */
static uint32_t dos_time(int64_t milliseconds)
{
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm date;
    if (!gmtime_r(&seconds, &date) || date.tm_year < 80)
        date = (struct tm){.tm_year = 80, .tm_mday = 1};
    return (uint32_t)((date.tm_year - 80) << 9 | (date.tm_mon + 1) << 5 | date.tm_mday) << 16 |
           (uint32_t)(date.tm_hour << 11 | date.tm_min << 5 | date.tm_sec / 2);
}

/* The part that a file's header and its entry in the directory share. */
static void describe(rj_buffer *out, const rj_zip *zip, const char *name, uLong crc, size_t size)
{
    put(out, VERSION, 2);
    put(out, 0, 4); /* no flags, and no compression */
    put(out, dos_time(zip->time), 4);
    put(out, crc, 4);
    put(out, size, 4);
    put(out, size, 4);
    put(out, strlen(name), 2);
    put(out, 0, 2); /* no extra fields */
}

void rj_zip_add(rj_zip *zip, const char *name, const void *data, size_t size)
{
    uLong crc = crc32_z(0, data, size);
    put(zip->out, FILE_SIGNATURE, 4);
    describe(zip->out, zip, name, crc, size);
    rj_buffer_add_text(zip->out, name);
    rj_buffer_add(zip->out, data, size);

    rj_buffer *directory = &zip->directory;
    put(directory, ENTRY_SIGNATURE, 4);
    put(directory, MADE_ON_UNIX | VERSION, 2);
    describe(directory, zip, name, crc, size);
    put(directory, 0, 6); /* no comment, the first disk, not text */
    put(directory, (uint32_t)FILE_MODE << 16, 4);
    put(directory, zip->size, 4);
    rj_buffer_add_text(directory, name);

    zip->count++;
    zip->size += (uint32_t)(HEADER_SIZE + strlen(name) + size);
}

void rj_zip_finish(rj_zip *zip)
{
    rj_buffer *out = zip->out;
    rj_buffer_add(out, rj_buffer_text(&zip->directory), zip->directory.size);
    put(out, END_SIGNATURE, 4);
    put(out, 0, 4); /* one disk */
    put(out, zip->count, 2);
    put(out, zip->count, 2);
    put(out, zip->directory.size, 4);
    put(out, zip->size, 4);
    put(out, 0, 2); /* no comment */
    out->failed |= zip->directory.failed;
    rj_buffer_free(&zip->directory);
}

bool rj_zip_take(rj_zip_bytes *rest, const char *name, rj_zip_bytes *file)
{
    size_t length = strlen(name), start = HEADER_SIZE + length;
    if (rest->size < start || get(rest->data, 4) != FILE_SIGNATURE ||
        get(rest->data + NAME_SIZE_OFFSET, 2) != length ||
        memcmp(rest->data + HEADER_SIZE, name, length) != 0)
        return false;

    size_t size = get(rest->data + SIZE_OFFSET, 4);
    if (size > rest->size - start)
        return false;
    *file = (rj_zip_bytes){rest->data + start, size};
    *rest = (rj_zip_bytes){file->data + size, rest->size - start - size};
    return true;
}
