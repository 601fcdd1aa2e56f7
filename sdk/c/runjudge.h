/* runjudge for C: one header, C11 on POSIX, linked with -lcurl.
 *
 * Define RUNJUDGE_IMPLEMENTATION before including it in exactly one file. A program that only
 * records or verifies can define RUNJUDGE_NO_CLIENT too, and then needs neither libcurl nor POSIX.
 *
 *   runjudge_client_open(&client, "https://scores.example.com", save_folder, "ada");
 *   runjudge_setup setup = runjudge_default_setup(manifest);      // the text of game.json
 *   runjudge_ticket(&client, "my-board", &setup);                 // false when offline: play on
 *   runjudge_recorder_open(&recorder, manifest, &setup);
 *   // each fixed step:
 *   if (runjudge_record(&recorder, lanes))
 *       step(&game, lanes);
 *   runjudge_seal(&client, &recorder);
 *   // at the end:
 *   char *replay = runjudge_replay(&recorder, score, "packed");
 *   const runjudge_reply *reply = runjudge_submit(&client, "my-board", replay);
 *
 * runjudge_seal never waits. The other requests do: make them between runs, or on a thread of your
 * own. One thread at a time may use a client. */
#ifndef RUNJUDGE_H
#define RUNJUDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    RUNJUDGE_MAX_LANES = 72, /* 8 players, each with buttons and 8 axes */
    RUNJUDGE_MAX_START = 64,
    RUNJUDGE_MAX_SEALS = 8, /* under way at once; more are dropped, which is harmless */
};

/* JSON is read in place: a value is a pointer into the text, and NULL where there is none. */
const char *runjudge_json_get(const char *object, const char *key);
const char *runjudge_json_first(const char *array);
const char *runjudge_json_next(const char *item);
int64_t runjudge_json_number(const char *value, int64_t absent);
/* Copies a string as UTF-8, cut to fit, and returns `text`. */
char *runjudge_json_text(const char *value, char *text, size_t size);
/* A whole file, to be freed; or NULL. */
char *runjudge_read_file(const char *path);

/* For a state's hash: start from 0 and mix in each field. */
uint64_t runjudge_hash(uint64_t hash, int64_t field);

typedef struct {
    uint64_t seed;
    uint32_t players;
    int64_t start[RUNJUDGE_MAX_START]; /* in the manifest's order */
    uint32_t hash_every;
    uint32_t seal_every; /* 0 without a ticket */
    char ticket[96];
} runjudge_setup;

/* One player, the manifest's start values, a hash every 60 frames and a seed from the clock. */
runjudge_setup runjudge_default_setup(const char *manifest);

typedef struct {
    char *data;
    size_t size, capacity;
    bool failed; /* out of memory; it sticks */
} runjudge_buffer;

typedef struct {
    int32_t min, max;
    uint32_t size;
} runjudge_lane;

typedef struct {
    bool paused; /* while true, runjudge_record takes nothing */
    uint32_t frames;
    runjudge_setup setup;
    char error[96]; /* why a frame was refused, if not for a pause */

    const char *manifest;
    runjudge_lane lanes[RUNJUDGE_MAX_LANES];
    uint32_t lane_count, frame_size, max_frames, hash_count, sealed;
    runjudge_buffer bytes, hashes;
    uint32_t sha[8];
    size_t sha_done;
} runjudge_recorder;

/* The manifest's text must outlive the recorder. False if it is no manifest. */
bool runjudge_recorder_open(runjudge_recorder *recorder, const char *manifest,
                            const runjudge_setup *setup);
void runjudge_recorder_close(runjudge_recorder *recorder);
/* Takes each player's buttons and then axes. Step the game only if this returns true. */
bool runjudge_record(runjudge_recorder *recorder, const int32_t *lanes);
/* After a step: should runjudge_add_hash be given the state's hash now? */
bool runjudge_hash_due(const runjudge_recorder *recorder);
void runjudge_add_hash(runjudge_recorder *recorder, uint64_t hash);
/* Will the next runjudge_take_seal give one? */
bool runjudge_seal_due(const runjudge_recorder *recorder);
/* If a seal is due, writes its hash (of `recorder->frames` frames) and returns true, once. */
bool runjudge_take_seal(runjudge_recorder *recorder, char hash[65]);
/* The replay as JSON, to be freed; NULL when out of memory. Encodings: "packed" (the smallest),
 * "bytes", "rle" and "chars" (the default, for NULL). What does not fit is written as "rle". */
char *runjudge_replay(const runjudge_recorder *recorder, int64_t score, const char *encoding);
/* The run so far as JSON, to be freed, for runjudge_resume and runjudge_playback_open. */
char *runjudge_save(const runjudge_recorder *recorder);
/* Opens a recorder that goes on from what runjudge_save gave. False, with nothing to close, if that
 * is damaged, or of another game or version. */
bool runjudge_resume(runjudge_recorder *recorder, const char *manifest, const char *saved);

typedef struct {
    runjudge_setup setup;
    uint32_t frame, frames;
    int32_t lanes[RUNJUDGE_MAX_LANES];

    const char *event, *rle;
    int64_t held;
} runjudge_playback;

/* `source` is a job, or a replay in "rle" as runjudge_download gives it, and must outlive the
 * playback. False if it is neither. */
bool runjudge_playback_open(runjudge_playback *playback, const char *manifest, const char *source);
/* The next frame's lanes, or NULL after the last. */
const int32_t *runjudge_next(runjudge_playback *playback);

/* The calls of core.h. `hash` and `stat` may be NULL. */
typedef struct {
    size_t state_size;
    void (*init)(void *state, uint64_t seed, uint32_t players, const int64_t *start);
    int32_t (*step)(void *state, const int32_t *lanes); /* 0 playing, 1 won, 2 lost, 3 illegal */
    int64_t (*score)(const void *state);
    uint64_t (*hash)(const void *state);
    int64_t (*stat)(const void *state, uint32_t index);
} runjudge_game;

/* The verifier's side, for a game that is a `command`: plays a job and returns the line to print,
 * to be freed. NULL if the job is unreadable or memory runs out. */
char *runjudge_verify(const char *manifest, const char *job, const runjudge_game *game);
/* The same for a game that can show its state, so that `game check` names the field that differs.
 * `show` writes one line of JSON, and treats `text` and `room` and returns as snprintf does. */
char *runjudge_verify_showing(const char *manifest, const char *job, const runjudge_game *game,
                              int (*show)(const void *state, char *text, size_t room));

#ifndef RUNJUDGE_NO_CLIENT

/* A reply belongs to its client, and lasts until the client's next request other than a seal. */
typedef struct {
    bool ok;
    bool queued; /* the run is saved, and will be sent again */
    long status; /* 0 when nothing answered */
    const char *body;
    char code[48]; /* why not: the server's code, "offline" or "bad_reply" */
    char detail[320];
    double retry_after;
    char key[64], board[128]; /* for an upload, the run's key in the queue, and its board */
} runjudge_reply;

typedef struct {
    char name[160]; /* registered when first needed, unless `guest` is true */
    bool guest;
    char *player;       /* JSON with id, name and token, once registered */
    int attempts;       /* tries for each upload or read */
    double backoff;     /* seconds before the second try; it doubles */
    double max_wait;    /* a longer Retry-After leaves the run in the queue */
    long timeout;       /* seconds for one request */
    double flush_every; /* seconds between runjudge_update's tries; with 0 it makes none */
    char device[101];   /* names this device in the player's list */
    /* Hears of every upload, and of a verdict that comes later. It must make no request. */
    void (*on_result)(const runjudge_reply *reply, void *context);
    void *context;

    char url[512], folder[1024];
    char last_ticket[96], ticket_holder[96];
    double flush_at;
    bool reachable;
    void *transfers, *probe, *seals[RUNJUDGE_MAX_SEALS];
    runjudge_buffer received;
    runjudge_reply reply;
} runjudge_client;

/* `folder` (made if missing, inside one that exists) holds the token and the runs that wait. */
bool runjudge_client_open(runjudge_client *client, const char *url, const char *folder,
                          const char *name);
void runjudge_client_close(runjudge_client *client);
/* One try at any route; `body` may be NULL. */
const runjudge_reply *runjudge_request(runjudge_client *client, const char *method,
                                       const char *path, const char *body, bool with_token);
/* Registers `client->name` once and keeps the token; later calls give the same player, if the
 * server still knows them. A guest's runs come along. */
const runjudge_reply *runjudge_register(runjudge_client *client);
/* The same under another name, to which the runs of `client->name` follow. */
const runjudge_reply *runjudge_register_as(runjudge_client *client, const char *name);
/* Plays as the owner of a token that came from elsewhere. */
const runjudge_reply *runjudge_use_token(runjudge_client *client, const char *token);
/* The body has a "code", for runjudge_link on another device. */
const runjudge_reply *runjudge_link_code(runjudge_client *client);
/* The body has a "recovery", for runjudge_recover. It replaces the earlier one. */
const runjudge_reply *runjudge_recovery_code(runjudge_client *client);
const runjudge_reply *runjudge_link(runjudge_client *client, const char *code);
const runjudge_reply *runjudge_recover(runjudge_client *client, const char *recovery);
/* Is called about ten times a second during a sign-in. It opens `url` in a browser the first time,
 * and shows `check`. If it returns false, the sign-in ends with the code "cancelled". */
typedef bool runjudge_waiting(const char *url, const char *check, bool first, void *context);
/* Signs in through a browser, and waits for it. Where there is a player, this and the next two add
 * the provider to them. */
const runjudge_reply *runjudge_sign_in(runjudge_client *client, const char *provider,
                                       runjudge_waiting *waiting, void *context);
/* The ticket is from GetAuthTicketForWebApi("runjudge"), in hex. */
const runjudge_reply *runjudge_sign_in_with_steam(runjudge_client *client, const char *ticket);
/* `how` is any body of POST /v1/sign-ins. `waiting` may be NULL where that needs no browser. */
const runjudge_reply *runjudge_sign_in_with(runjudge_client *client, const char *how,
                                            runjudge_waiting *waiting, void *context);
/* Forgets the player and the name. The reply says whether the server ended the token. */
const runjudge_reply *runjudge_sign_out(runjudge_client *client);
/* Erases the player on the server, and then here, with their runs that wait. */
const runjudge_reply *runjudge_erase(runjudge_client *client);
/* Gives the player what was played here under a guest's name. */
const runjudge_reply *runjudge_bring(runjudge_client *client, const char *guest);
/* One try, so that play can start. Puts the ticket and its seed in `setup`. */
bool runjudge_ticket(runjudge_client *client, const char *board, runjudge_setup *setup);
/* Call after each frame, paused or not. Returns whether any seal is still under way. */
bool runjudge_seal(runjudge_client *client, runjudge_recorder *recorder);
/* Saves the run, then sends it. If the reply is neither `ok` nor `queued`, the server refused the
 * run or the disk did. */
const runjudge_reply *runjudge_submit(runjudge_client *client, const char *board,
                                      const char *replay);
/* How many runs wait, less those that wait for another player. */
size_t runjudge_queued(const runjudge_client *client);
/* Call each frame between runs, or on the client's thread. While runs wait it looks for the server
 * without waiting. Once that answers it sends them, which does wait. */
void runjudge_update(runjudge_client *client);
/* Sends the runs that wait now, and shows each reply to `each`, which may be NULL. */
void runjudge_flush(runjudge_client *client, void (*each)(const runjudge_reply *, void *),
                    void *context);
/* `query` is as in a URL, such as "limit=10". */
const runjudge_reply *runjudge_entries(runjudge_client *client, const char *board,
                                       const char *query);
/* The page with the registered player in its middle. */
const runjudge_reply *runjudge_around_me(runjudge_client *client, const char *board, int limit);
/* The reply's body is a replay, for runjudge_playback_open. */
const runjudge_reply *runjudge_download(runjudge_client *client, const char *run);

#endif

#ifdef __cplusplus
}
#endif
#endif

#if defined(RUNJUDGE_IMPLEMENTATION) && !defined(RUNJUDGE_IMPLEMENTED)
#define RUNJUDGE_IMPLEMENTED

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* ---- Buffers ---- */

/* Adds `size` bytes and a NUL after them, and returns where they go; NULL when out of memory. */
static char *rjs_grow(runjudge_buffer *buffer, size_t size)
{
    if (!buffer->failed && (!buffer->data || buffer->size + size >= buffer->capacity)) {
        size_t capacity = 2 * (buffer->size + size) + 64;
        char *data = (char *)realloc(buffer->data, capacity);
        buffer->failed = !data;
        if (data) {
            buffer->data = data;
            buffer->capacity = capacity;
        }
    }
    if (buffer->failed)
        return NULL;
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

static void rjs_add(runjudge_buffer *buffer, const void *bytes, size_t size)
{
    char *room = rjs_grow(buffer, size);
    if (room && size > 0)
        memcpy(room, bytes, size);
}

static void rjs_print(runjudge_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = rjs_grow(buffer, size);
    va_start(arguments, format);
    if (room)
        vsnprintf(room, size + 1, format, arguments);
    va_end(arguments);
}

static char *rjs_finish(runjudge_buffer *buffer)
{
    if (!buffer->failed)
        return buffer->data;
    free(buffer->data);
    return NULL;
}

char *runjudge_read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    runjudge_buffer text = {0};
    char chunk[4096];
    do
        rjs_add(&text, chunk, fread(chunk, 1, sizeof chunk, file));
    while (!feof(file) && !ferror(file) && !text.failed);
    text.failed |= ferror(file) != 0;
    fclose(file);
    return rjs_finish(&text);
}

/* ---- JSON ---- */

/* Skips white space, and the byte order mark that some editors write. */
static const char *rjs_space(const char *at)
{
    return at + strspn(at, " \t\r\n\xEF\xBB\xBF");
}

/* The position after a value, or NULL if the text ends inside it. */
static const char *rjs_skip(const char *at)
{
    if (!strchr("\"[{", *at))
        return at + strcspn(at, ",]} \t\r\n");
    size_t depth = 0;
    for (bool quoted = false; *at; at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && (*at == '[' || *at == '{'))
            depth++;
        else if (!quoted && (*at == ']' || *at == '}'))
            depth--;
        if (!quoted && depth == 0)
            return at + 1;
    }
    return NULL;
}

/* What follows a value and then `separator`; NULL if something else does. */
static const char *rjs_after(const char *value, char separator)
{
    const char *at = value ? rjs_skip(value) : NULL;
    return at && *rjs_space(at) == separator ? rjs_space(rjs_space(at) + 1) : NULL;
}

static const char *rjs_inside(const char *value, char bracket)
{
    const char *at = value && *rjs_space(value) == bracket ? rjs_space(rjs_space(value) + 1) : "";
    return strchr("]}", *at) ? NULL : at;
}

const char *runjudge_json_first(const char *array)
{
    return rjs_inside(array, '[');
}

const char *runjudge_json_next(const char *item)
{
    return rjs_after(item, ',');
}

const char *runjudge_json_get(const char *object, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = rjs_inside(object, '{'); at; at = rjs_after(rjs_after(at, ':'), ',')) {
        if (*at == '"' && strncmp(at + 1, key, length) == 0 && at[length + 1] == '"') {
            const char *value = rjs_after(at, ':');
            return value && *value != 'n' && rjs_skip(value) ? value : NULL;
        }
    }
    return NULL;
}

int64_t runjudge_json_number(const char *value, int64_t absent)
{
    return value ? strtoll(value + (*value == '"'), NULL, 10) : absent;
}

/* Reads \uXXXX, or gives 0. */
static uint32_t rjs_code_unit(const char **at)
{
    char digits[5] = "";
    if (strncmp(*at, "\\u", 2) != 0 || strspn(*at + 2, "0123456789abcdefABCDEF") < 4)
        return 0;
    memcpy(digits, *at + 2, 4);
    *at += 6;
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* Reads one escape as UTF-8, and returns its length. */
static size_t rjs_unescape(const char **at, char bytes[4])
{
    if ((*at)[1] != 'u') {
        static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
        const char *letter = strchr(letters, (*at)[1]);
        memcpy(bytes, letter ? &controls[letter - letters] : *at + 1, 1);
        *at += 2;
        return 1;
    }
    const char *from = *at;
    uint32_t code = rjs_code_unit(at);
    if (*at == from)
        *at += 2;
    if (code >> 10 == 0x36)
        code = 0x10000 + ((code & 0x3FF) << 10) + (rjs_code_unit(at) & 0x3FF);
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3F));
    bytes[0] = (char)(length == 1 ? code : (0xF00u >> length | code) & 0xFF);
    return length;
}

char *runjudge_json_text(const char *value, char *text, size_t size)
{
    size_t used = 0;
    for (const char *at = value && *value == '"' ? value + 1 : ""; *at && *at != '"';) {
        char bytes[4] = {*at};
        size_t length = 1;
        if (*at == '\\' && at[1])
            length = rjs_unescape(&at, bytes);
        else
            for (at++; length < 4 && (*at & 0xC0) == 0x80; at++)
                bytes[length++] = *at;
        if (used + length >= size)
            break;
        memcpy(text + used, bytes, length);
        used += length;
    }
    text[used] = '\0';
    return text;
}

/* Writes `before` and then a value as it stands. */
static void rjs_copy(runjudge_buffer *out, const char *before, const char *value)
{
    const char *end = value ? rjs_skip(value) : NULL;
    rjs_print(out, "%s", before);
    rjs_add(out, end ? value : "null", end ? (size_t)(end - value) : 4);
}

static const char *rjs_list(const char *object, const char *key)
{
    return runjudge_json_first(runjudge_json_get(object, key));
}

static int64_t rjs_number(const char *object, const char *key, int64_t absent)
{
    return runjudge_json_number(runjudge_json_get(object, key), absent);
}

static bool rjs_is(const char *object, const char *key, const char *expected)
{
    char text[32];
    runjudge_json_text(runjudge_json_get(object, key), text, sizeof text);
    return strcmp(text, expected) == 0;
}

/* ---- Hashes ---- */

uint64_t runjudge_hash(uint64_t hash, int64_t field)
{
    hash = (hash + (uint64_t)field + 1) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 29;
}

static uint32_t rjs_rotate(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static void rjs_sha256_block(uint32_t state[8], const uint8_t block[64])
{
    static const uint32_t rounds[64] = {
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
        0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
        0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
        0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
        0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
        0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
        0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
        0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
        0xc67178f2,
    };
    uint32_t w[64], v[8];
    for (int i = 0; i < 16; i++, block += 4)
        w[i] = (uint32_t)block[0] << 24 | (uint32_t)(block[1] << 16 | block[2] << 8 | block[3]);
    for (int i = 16; i < 64; i++) {
        uint32_t x = w[i - 15], y = w[i - 2];
        w[i] = w[i - 16] + (rjs_rotate(x, 7) ^ rjs_rotate(x, 18) ^ x >> 3) + w[i - 7] +
               (rjs_rotate(y, 17) ^ rjs_rotate(y, 19) ^ y >> 10);
    }
    memcpy(v, state, sizeof v);
    for (int i = 0; i < 64; i++) {
        uint32_t a = v[0], e = v[4];
        uint32_t t = v[7] + (rjs_rotate(e, 6) ^ rjs_rotate(e, 11) ^ rjs_rotate(e, 25)) +
                     ((e & v[5]) ^ (~e & v[6])) + rounds[i] + w[i];
        uint32_t u = (rjs_rotate(a, 2) ^ rjs_rotate(a, 13) ^ rjs_rotate(a, 22)) +
                     ((a & v[1]) | (v[2] & (a | v[1])));
        memmove(v + 1, v, 7 * sizeof *v);
        v[0] = t + u;
        v[4] += t;
    }
    for (int i = 0; i < 8; i++)
        state[i] += v[i];
}

/* SHA-256 of all the frames so far, carrying on from the previous seal's last whole block. */
static void rjs_sha256(runjudge_recorder *recorder, char hex[65])
{
    static const uint32_t initial[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                        0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    const uint8_t *bytes = (const uint8_t *)recorder->bytes.data;
    size_t size = recorder->bytes.size, rest = size % 64, padded = rest < 56 ? 64 : 128;
    if (recorder->sha_done == 0)
        memcpy(recorder->sha, initial, sizeof initial);
    for (; recorder->sha_done < size - rest; recorder->sha_done += 64)
        rjs_sha256_block(recorder->sha, bytes + recorder->sha_done);

    uint8_t tail[128] = {0};
    uint32_t state[8];
    memcpy(state, recorder->sha, sizeof state);
    memcpy(tail, bytes + size - rest, rest);
    tail[rest] = 0x80;
    for (size_t i = 0; i < 8; i++)
        tail[padded - 1 - i] = (uint8_t)((uint64_t)size * 8 >> (8 * i));
    for (size_t at = 0; at < padded; at += 64)
        rjs_sha256_block(state, tail + at);
    for (size_t i = 0; i < 8; i++)
        snprintf(hex + 8 * i, 9, "%08" PRIx32, state[i]);
}

/* ---- Recording ---- */

static double rjs_now(void)
{
    struct timespec now = {0};
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The start values that the object `given` names, and the manifest's defaults for the rest. */
static void rjs_read_start(runjudge_setup *setup, const char *manifest, const char *given)
{
    const char *item = rjs_list(manifest, "start");
    for (size_t i = 0; item && i < RUNJUDGE_MAX_START; i++, item = runjudge_json_next(item)) {
        char name[128];
        runjudge_json_text(runjudge_json_get(item, "name"), name, sizeof name);
        int64_t min = rjs_number(item, "min", 0), max = rjs_number(item, "max", 0);
        int64_t nearest_zero = min > 0 ? min : max < 0 ? max : 0;
        setup->start[i] = rjs_number(given, name, rjs_number(item, "default", nearest_zero));
    }
}

runjudge_setup runjudge_default_setup(const char *manifest)
{
    runjudge_setup setup = {.players = 1, .hash_every = 60};
    setup.seed = runjudge_hash(0, (int64_t)(rjs_now() * 1e6)) >> 33;
    rjs_read_start(&setup, manifest, NULL);
    return setup;
}

static bool rjs_add_lane(runjudge_recorder *recorder, int64_t min, int64_t max, uint32_t size)
{
    if (recorder->lane_count == RUNJUDGE_MAX_LANES)
        return false;
    recorder->lanes[recorder->lane_count++] = (runjudge_lane){(int32_t)min, (int32_t)max, size};
    recorder->frame_size += size;
    return true;
}

bool runjudge_recorder_open(runjudge_recorder *recorder, const char *manifest,
                            const runjudge_setup *setup)
{
    *recorder = (runjudge_recorder){.manifest = manifest, .setup = *setup};
    recorder->max_frames = (uint32_t)rjs_number(manifest, "max_frames", 216000);
    uint32_t buttons = 0;
    for (const char *name = rjs_list(manifest, "buttons"); name; name = runjudge_json_next(name))
        buttons++;
    bool fits = runjudge_json_get(manifest, "buttons") && buttons < 32 && setup->players > 0;
    for (uint32_t player = 0; fits && player < setup->players; player++) {
        fits = rjs_add_lane(recorder, 0, (INT64_C(1) << buttons) - 1, (buttons + 7) / 8);
        for (const char *axis = rjs_list(manifest, "axes"); axis; axis = runjudge_json_next(axis)) {
            int64_t min = rjs_number(axis, "min", 0), max = rjs_number(axis, "max", 0);
            fits = rjs_add_lane(recorder, min, max, min >= -128 && max <= 127 ? 1 : 2);
        }
    }
    return fits;
}

void runjudge_recorder_close(runjudge_recorder *recorder)
{
    free(recorder->bytes.data);
    free(recorder->hashes.data);
    *recorder = (runjudge_recorder){0};
}

bool runjudge_record(runjudge_recorder *recorder, const int32_t *lanes)
{
    if (recorder->paused)
        return false;
    uint8_t frame[4 * RUNJUDGE_MAX_LANES];
    size_t size = 0;
    for (uint32_t i = 0; i < recorder->lane_count; i++) {
        if (lanes[i] < recorder->lanes[i].min || lanes[i] > recorder->lanes[i].max) {
            snprintf(recorder->error, sizeof recorder->error,
                     "frame %" PRIu32 ", lane %" PRIu32 ": %" PRId32 " is not in game.json's range",
                     recorder->frames, i, lanes[i]);
            return false;
        }
        for (uint32_t byte = 0; byte < recorder->lanes[i].size; byte++)
            frame[size++] = (uint8_t)((uint32_t)lanes[i] >> (8 * byte));
    }
    bool full = recorder->frames >= recorder->max_frames;
    if (!full)
        rjs_add(&recorder->bytes, frame, size);
    if (full || recorder->bytes.failed) {
        snprintf(recorder->error, sizeof recorder->error, "%s",
                 full ? "the run has reached max_frames" : "out of memory");
        return false;
    }
    recorder->frames++;
    return true;
}

bool runjudge_hash_due(const runjudge_recorder *recorder)
{
    uint32_t every = recorder->setup.hash_every;
    return every > 0 && recorder->frames == (recorder->hash_count + 1) * every;
}

void runjudge_add_hash(runjudge_recorder *recorder, uint64_t hash)
{
    rjs_print(&recorder->hashes, "%s\"%016" PRIx64 "\"", recorder->hash_count++ ? "," : "", hash);
}

bool runjudge_seal_due(const runjudge_recorder *recorder)
{
    uint32_t every = recorder->setup.seal_every;
    return every > 0 && recorder->frames / every != recorder->sealed / every;
}

bool runjudge_take_seal(runjudge_recorder *recorder, char hash[65])
{
    if (!runjudge_seal_due(recorder))
        return false;
    recorder->sealed = recorder->frames;
    rjs_sha256(recorder, hash);
    return true;
}

/* ---- Encodings ---- */

static void rjs_read_frame(const runjudge_recorder *recorder, uint32_t frame, int32_t *lanes)
{
    const uint8_t *at =
        (const uint8_t *)recorder->bytes.data + (size_t)frame * recorder->frame_size;
    for (uint32_t i = 0; i < recorder->lane_count; i++) {
        const runjudge_lane *lane = &recorder->lanes[i];
        int64_t value = 0;
        for (uint32_t byte = 0; byte < lane->size; byte++)
            value |= (int64_t)*at++ << (8 * byte);
        lanes[i] = (int32_t)(value > lane->max ? value - (INT64_C(1) << (8 * lane->size)) : value);
    }
}

/* How many frames from `frame` on are the same. */
static uint32_t rjs_stretch(const runjudge_recorder *recorder, uint32_t frame)
{
    size_t size = recorder->frame_size;
    const char *first = recorder->bytes.data + frame * size;
    uint32_t count = 1;
    while (frame + count < recorder->frames && memcmp(first, first + count * size, size) == 0)
        count++;
    return count;
}

static void rjs_write_text(runjudge_buffer *out, const runjudge_recorder *recorder, bool as_chars)
{
    static const char chars[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
    for (uint32_t frame = 0, count = 1; frame < recorder->frames; frame += count) {
        int32_t lanes[RUNJUDGE_MAX_LANES] = {0};
        rjs_read_frame(recorder, frame, lanes);
        if (as_chars) {
            rjs_add(out, &chars[lanes[0]], 1);
            continue;
        }
        count = rjs_stretch(recorder, frame);
        rjs_print(out, "%s%" PRIu32, frame ? " " : "", count);
        for (uint32_t i = 0; i < recorder->lane_count; i++)
            rjs_print(out, "%c%" PRId32, i ? ',' : ':', lanes[i]);
    }
}

static void rjs_write_base64(runjudge_buffer *out, const runjudge_buffer *data, bool for_urls)
{
    char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (for_urls) {
        digits[62] = '-';
        digits[63] = '_';
    }
    for (size_t bit = 0; bit < 8 * data->size; bit += 6) {
        /* The NUL after a buffer's data fills the last digit. */
        const uint8_t *at = (const uint8_t *)data->data + bit / 8;
        rjs_add(out, &digits[(at[0] << 8 | at[1]) >> (10 - bit % 8) & 63], 1);
    }
    if (!for_urls)
        rjs_add(out, "==", (3 - data->size % 3) % 3);
}

/* ---- The packed encoding: docs/packed.md gives every name and number here ---- */

enum {
    RJS_SLOTS = 32768,
    RJS_MAX_STEPS = 1 << 24,
};

typedef struct {
    int64_t id, a, b, c, prior;
} rjs_context;

typedef struct {
    int64_t index, player, axis; /* the axis of a button word is -1 */
    int64_t use, value, since, old, move, lead_in, flipped[31];
    int64_t age, mirror, last, before, size;
} rjs_track;

typedef struct {
    runjudge_buffer out;
    uint32_t low, high;
    int64_t steps, now, gap, changed, pressed, reach, signs[RUNJUDGE_MAX_LANES];
    const rjs_track *track; /* the lane that changed last */
    int64_t sign;           /* of its move */
    rjs_track tracks[RUNJUDGE_MAX_LANES];
    size_t track_count;
    int32_t weights[RJS_SLOTS], variances[RJS_SLOTS];
} rjs_packer;

/* C leaves the right shift of a negative number to the compiler. */
static int64_t rjs_shift(int64_t x, int bits)
{
    return x < 0 ? ~(~x >> bits) : x >> bits;
}

static int64_t rjs_clamp(int64_t x, int64_t limit)
{
    return x < -limit ? -limit : x > limit ? limit : x;
}

static int64_t rjs_coarse(int64_t x)
{
    int64_t bits = 0;
    while (llabs(x) >> bits)
        bits++;
    return x < 0 ? -bits : bits;
}

static int64_t rjs_fine(int64_t x)
{
    int64_t bits = rjs_coarse(llabs(x));
    return bits < 3 ? x : rjs_clamp(x, 1) * (2 * bits - 2 + (llabs(x) >> (bits - 2) & 1));
}

static int64_t rjs_against(int64_t t, int64_t x)
{
    return x > 0 ? rjs_fine(t) - rjs_fine(x) : 99 + (x < 0);
}

static bool rjs_step(rjs_packer *packer, bool yes, int64_t chance)
{
    uint32_t middle = packer->low + (uint32_t)((packer->high - packer->low) * chance >> 16);
    packer->steps++;
    if (yes)
        packer->high = middle;
    else
        packer->low = middle + 1;
    while (packer->low >> 24 == packer->high >> 24) {
        rjs_print(&packer->out, "%c", (int)(packer->low >> 24));
        packer->low <<= 8;
        packer->high = packer->high << 8 | 255;
    }
    return yes;
}

static bool rjs_decide(rjs_packer *packer, bool yes, const rjs_context *contexts, size_t count)
{
    static const int64_t curve[] = {22,    36,    60,    98,    162,   267,   439,   720,   1179,
                                    1921,  3108,  4971,  7812,  11955, 17625, 24743, 32768, 40793,
                                    47911, 53581, 57724, 60565, 62428, 63615, 64357, 64816, 65097,
                                    65269, 65374, 65438, 65476, 65500, 65514};
    uint32_t slots[7];
    int64_t v[7], weight = 0, doubt = 0;
    for (size_t i = 0; i < count; i++) {
        const rjs_context *c = &contexts[i];
        slots[i] = ((uint32_t)c->id * 0x3779b1f1u + (uint32_t)c->a * 0x9e3779b1u +
                    (uint32_t)c->b * 0x85ebca6bu + (uint32_t)c->c * 0xc2b2ae35u) >>
                   17;
        v[i] = packer->variances[slots[i]] ? packer->variances[slots[i]] : c->prior * 4096;
        weight += packer->weights[slots[i]];
        doubt += v[i];
    }
    int64_t x = rjs_clamp(rjs_shift(weight, 8), 2047) + 2048;
    int64_t chance = (curve[x >> 7] * (128 - x % 128) + curve[(x >> 7) + 1] * (x % 128)) >> 7;
    int64_t spread = chance * (65536 - chance) >> 16;
    int64_t gain = UINT32_MAX / (65536 + (doubt * spread >> 16));
    int64_t push = rjs_shift((yes * 65536 - chance) * gain, 16), shrink = spread * gain >> 16;
    for (size_t i = 0; i < count; i++) {
        int64_t variance = v[i] - (v[i] * v[i] * shrink >> 32);
        weight = packer->weights[slots[i]] + rjs_shift(v[i] * push, 16);
        packer->weights[slots[i]] = (int32_t)rjs_clamp(weight, 1 << 20);
        packer->variances[slots[i]] = (int32_t)(variance < 512 ? 512 : variance);
    }
    return rjs_step(packer, yes, chance);
}

static void rjs_pack_number(rjs_packer *packer, int64_t n,
                            bool (*ask)(rjs_packer *, int64_t t, int64_t digit, bool yes))
{
    int64_t found = 1;
    while (found < 1 << 25 && ask(packer, 2 * found, 0, n >= 2 * found))
        found *= 2;
    for (int64_t half = found >> 1, digit = 1; half > 0; half >>= 1, digit++)
        if (ask(packer, found + half, digit, n >= found + half))
            found += half;
}

static bool rjs_ask_even(rjs_packer *packer, int64_t t, int64_t digit, bool yes)
{
    (void)t;
    (void)digit;
    return rjs_step(packer, yes, 32768);
}

static bool rjs_ask_gap(rjs_packer *packer, int64_t t, int64_t digit, bool yes)
{
    const rjs_context first[] = {{2, t, packer->signs[packer->track->player], 0, 32},
                                 {3, t, packer->pressed, packer->reach, 1}};
    const rjs_context second = {1, t, 0, 0, 4};
    if (digit > 1)
        return rjs_step(packer, yes, 32768);
    return digit == 0 ? rjs_decide(packer, yes, first, 2) : rjs_decide(packer, yes, &second, 1);
}

static bool rjs_ask_distance(rjs_packer *packer, int64_t t, int64_t digit, bool yes)
{
    const rjs_track *track = packer->track;
    int64_t sign = packer->sign, at = track->value * sign, topic = 2 * track->index + (digit > 0);
    const rjs_context contexts[] = {
        {19, track->index, t, 0, 16},
        {20, topic, rjs_fine(at + t), 0, 8},
        {21, topic, at + t, rjs_fine(t) - rjs_fine(track->size), 4},
        {22, topic, rjs_coarse(at), 0, 4},
        {23, t, rjs_against(t, track->last * sign), 0, 8},
        {24, digit, rjs_against(2 * t, (track->last + track->before) * sign), 0, 4},
    };
    return digit > 3 ? rjs_step(packer, yes, 32768) : rjs_decide(packer, yes, contexts, 6);
}

static bool rjs_ask_lane(rjs_packer *packer, const rjs_track *track, int64_t question, bool yes)
{
    int64_t topic = 3 * track->index + question, last = track->last * track->mirror;
    const rjs_context contexts[] = {
        {7, topic, 0, 0, 32},
        {8, topic, rjs_coarse(track->size), 0, 16},
        {9, topic, track->value, 0, 4},
        {10, topic, rjs_coarse(track->age), track->size != 0, 4},
        {11, topic, packer->changed, packer->signs[track->player], 8},
        {12, topic, rjs_fine(last), rjs_coarse(track->before * track->mirror), 2},
        {13, topic, rjs_coarse(last), rjs_coarse(packer->gap), 4},
    };
    return rjs_decide(packer, yes, contexts, 7);
}

static bool rjs_ask_button(rjs_packer *packer, int64_t b, int64_t question, int64_t word, bool yes)
{
    const rjs_track *track = packer->track;
    const rjs_context contexts[] = {
        {4, 2 * b + question, 0, 0, 16},
        {5, 2 * b + question, word, 0, 16},
        {6, question, track->value >> b & 1, rjs_coarse(packer->now - track->flipped[b]), 16},
    };
    return rjs_decide(packer, yes, contexts, 3);
}

static void rjs_pack_buttons(rjs_packer *packer, rjs_track *track, int64_t next)
{
    for (int64_t b = 0, word = track->value; word != next; b++) {
        bool highest = track->use >> b == 1, flips = (word ^ next) >> b & 1;
        if (!highest && track->use >> b & 1)
            rjs_ask_button(packer, b, 0, word, flips);
        if (!flips)
            continue;
        word ^= INT64_C(1) << b;
        if (!highest)
            rjs_ask_button(packer, b, 1, word, word != next);
        track->flipped[b] = packer->now;
    }
    packer->pressed = next & ~track->value;
}

static void rjs_pack_axis(rjs_packer *packer, rjs_track *track, int64_t next)
{
    int64_t i = track->index, value = track->value, mirror = track->mirror;
    bool is_far = track->old != 0 && llabs(track->old - value) > 4;
    if (!(value != 0 && rjs_ask_lane(packer, track, 1, next == 0)) &&
        !(is_far && rjs_ask_lane(packer, track, 2, next == track->old))) {
        int64_t h = rjs_clamp(track->move * mirror, 1);
        const rjs_context outward[] = {
            {14, i, rjs_coarse(track->last * mirror), 0, 16},
            {15, i, rjs_coarse(track->size), 0, 32},
            {16, i, rjs_fine(track->size), h, 4},
            {17, i, rjs_coarse(track->before * mirror), h, 4},
            {18, i, rjs_coarse(track->age), h, 8},
        };
        packer->sign = rjs_clamp(next - value, 1);
        rjs_decide(packer, packer->sign == mirror, outward, 5);
        rjs_pack_number(packer, llabs(next - value) - (next * value < 0), rjs_ask_distance);
    }
    track->lead_in = track->last;
    track->move = next - value;
    track->old = value ? value : track->old;
    packer->reach = rjs_coarse(llabs(next));
    int64_t *signs = &packer->signs[track->player], place = INT64_C(1) << (2 * track->axis);
    *signs = (*signs & ~(3 * place)) | (next < 0 ? 2 : next > 0) * place;
}

static void rjs_pack_change(rjs_packer *packer, const int32_t *lanes, int64_t frames)
{
    packer->changed = packer->pressed = packer->reach = 0;
    for (size_t i = 0; i < packer->track_count; i++) {
        rjs_track *track = &packer->tracks[i];
        int64_t next = track->axis < 0 ? lanes[track->index] : lanes[track->index] / track->use;
        track->age = packer->now - track->since;
        track->mirror = (track->value ? track->value : track->move) < 0 ? -1 : 1;
        track->last = track->age == 1 ? track->move : 0;
        track->before = track->age == 1 ? track->lead_in : track->age == 2 ? track->move : 0;
        track->size = track->axis < 0 ? track->value != 0 : llabs(track->value);
        bool must = i + 1 == packer->track_count && packer->changed == 0;
        if (!must && !rjs_ask_lane(packer, track, 0, next != track->value))
            continue;
        packer->track = track;
        (track->axis < 0 ? rjs_pack_buttons : rjs_pack_axis)(packer, track, next);
        track->value = next;
        track->since = packer->now;
        packer->changed |= INT64_C(1) << track->index % 31;
    }
    rjs_pack_number(packer, frames, rjs_ask_gap);
    packer->gap = frames;
    packer->now += frames;
}

static int64_t rjs_gcd(int64_t a, int64_t b)
{
    return b ? rjs_gcd(b, a % b) : llabs(a);
}

/* The counts, and what use the run makes of each lane. */
static void rjs_pack_head(rjs_packer *packer, const runjudge_recorder *recorder)
{
    int32_t lanes[RUNJUDGE_MAX_LANES] = {0};
    int64_t uses[RUNJUDGE_MAX_LANES] = {0}, changes = 0;
    uint32_t per_player = recorder->lane_count / recorder->setup.players;
    for (uint32_t frame = 0, count; frame < recorder->frames; frame += count) {
        count = rjs_stretch(recorder, frame);
        rjs_read_frame(recorder, frame, lanes);
        bool is_change = frame > 0;
        for (uint32_t i = 0; i < recorder->lane_count; i++) {
            uses[i] = i % per_player ? rjs_gcd(uses[i], lanes[i]) : uses[i] | lanes[i];
            is_change |= lanes[i] != 0;
        }
        changes += is_change;
        packer->now += is_change ? 0 : count;
    }
    rjs_pack_number(packer, changes + 1, rjs_ask_even);
    rjs_pack_number(packer, packer->now + 1, rjs_ask_even);
    for (uint32_t i = 0; i < recorder->lane_count; i++) {
        if (i % per_player)
            rjs_pack_number(packer, uses[i] + 1, rjs_ask_even);
        else
            for (int64_t b = 0; b < rjs_coarse(recorder->lanes[i].max); b++)
                rjs_step(packer, uses[i] >> b & 1, 32768);
        if (uses[i])
            packer->tracks[packer->track_count++] =
                (rjs_track){.index = i,
                            .player = i / per_player,
                            .axis = (int64_t)(i % per_player) - 1,
                            .use = uses[i]};
    }
}

/* False, with nothing written, if the run is too long for it or memory runs out. */
static bool rjs_write_packed(runjudge_buffer *out, const runjudge_recorder *recorder)
{
    rjs_packer *packer = (rjs_packer *)calloc(1, sizeof *packer);
    if (!packer)
        return false;
    packer->high = UINT32_MAX;
    rjs_add(&packer->out, "\1", 1);
    rjs_pack_head(packer, recorder);
    while (packer->track_count > 0 && packer->now < recorder->frames &&
           packer->steps <= RJS_MAX_STEPS) {
        int32_t lanes[RUNJUDGE_MAX_LANES] = {0};
        rjs_read_frame(recorder, (uint32_t)packer->now, lanes);
        rjs_pack_change(packer, lanes, rjs_stretch(recorder, (uint32_t)packer->now));
    }
    rjs_print(&packer->out, "%c", (int)(packer->low >> 24) + 1);
    while (!packer->out.failed && 4096 + 128 * (packer->out.size - 1) < (size_t)packer->steps)
        rjs_add(&packer->out, "", 1);
    bool fits = packer->steps <= RJS_MAX_STEPS && !packer->out.failed;
    if (fits) {
        rjs_print(out, ",\"encoding\":\"packed\",\"inputs\":\"");
        rjs_write_base64(out, &packer->out, true);
    }
    free(packer->out.data);
    free(packer);
    return fits;
}

/* ---- The replay ---- */

static void rjs_write_inputs(runjudge_buffer *out, const runjudge_recorder *recorder,
                             const char *encoding)
{
    if (strcmp(encoding, "bytes") == 0) {
        rjs_print(out, ",\"encoding\":\"bytes\",\"inputs\":\"");
        rjs_write_base64(out, &recorder->bytes, false);
    } else if (strcmp(encoding, "packed") != 0 || !rjs_write_packed(out, recorder)) {
        bool as_chars = strcmp(encoding, "chars") == 0 && recorder->lane_count == 1 &&
                        recorder->lanes[0].max < 64;
        rjs_print(out, ",\"encoding\":\"%s\",\"inputs\":\"", as_chars ? "chars" : "rle");
        rjs_write_text(out, recorder, as_chars);
    }
    rjs_print(out, "\"");
}

/* All of the replay but its closing brace. */
static runjudge_buffer rjs_begin_replay(const runjudge_recorder *recorder, int64_t score,
                                        const char *encoding)
{
    const runjudge_setup *setup = &recorder->setup;
    runjudge_buffer out = {0};
    rjs_copy(&out, "{\"format\":1,\"game\":", runjudge_json_get(recorder->manifest, "id"));
    rjs_copy(&out, ",\"version\":", runjudge_json_get(recorder->manifest, "version"));
    rjs_print(&out, ",\"seed\":%" PRIu64 ",\"players\":%" PRIu32 ",\"start\":{", setup->seed,
              setup->players);
    const char *item = rjs_list(recorder->manifest, "start");
    for (size_t i = 0; item && i < RUNJUDGE_MAX_START; i++, item = runjudge_json_next(item)) {
        rjs_copy(&out, i ? "," : "", runjudge_json_get(item, "name"));
        rjs_print(&out, ":%" PRId64, setup->start[i]);
    }
    rjs_print(&out, "},\"score\":%" PRId64 ",\"frames\":%" PRIu32, score, recorder->frames);
    rjs_write_inputs(&out, recorder, encoding ? encoding : "chars");
    if (recorder->hash_count > 0 && !recorder->hashes.failed)
        rjs_print(&out, ",\"hash_every\":%" PRIu32 ",\"hashes\":[%s]", setup->hash_every,
                  recorder->hashes.data);
    if (setup->ticket[0])
        rjs_print(&out, ",\"ticket\":\"%s\"", setup->ticket);
    return out;
}

char *runjudge_replay(const runjudge_recorder *recorder, int64_t score, const char *encoding)
{
    runjudge_buffer out = rjs_begin_replay(recorder, score, encoding);
    rjs_print(&out, "}");
    return rjs_finish(&out);
}

/* ---- Saving and resuming ---- */

char *runjudge_save(const runjudge_recorder *recorder)
{
    runjudge_buffer out = rjs_begin_replay(recorder, 0, "rle");
    if (recorder->hash_count == 0)
        rjs_print(&out, ",\"hash_every\":%" PRIu32, recorder->setup.hash_every);
    rjs_print(&out, ",\"seal_every\":%" PRIu32 "}", recorder->setup.seal_every);
    return rjs_finish(&out);
}

static bool rjs_same_value(const char *one, const char *other)
{
    const char *end = one && other ? rjs_skip(one) : NULL;
    return end && rjs_skip(other) == other + (end - one) &&
           !memcmp(one, other, (size_t)(end - one));
}

bool runjudge_resume(runjudge_recorder *recorder, const char *manifest, const char *saved)
{
    runjudge_playback playback;
    if (!saved || !rjs_skip(rjs_space(saved)) ||
        !rjs_same_value(runjudge_json_get(saved, "game"), runjudge_json_get(manifest, "id")) ||
        !rjs_same_value(runjudge_json_get(saved, "version"),
                        runjudge_json_get(manifest, "version")) ||
        !runjudge_playback_open(&playback, manifest, saved))
        return false;
    runjudge_setup *setup = &playback.setup;
    runjudge_json_text(runjudge_json_get(saved, "ticket"), setup->ticket, sizeof setup->ticket);
    setup->seal_every = (uint32_t)rjs_number(saved, "seal_every", 0);

    bool whole = runjudge_recorder_open(recorder, manifest, setup);
    for (const int32_t *lanes; whole && (lanes = runjudge_next(&playback));)
        whole = playback.held > 0 && runjudge_record(recorder, lanes);
    for (const char *hash = rjs_list(saved, "hashes"); hash; hash = runjudge_json_next(hash))
        rjs_copy(&recorder->hashes, recorder->hash_count++ ? "," : "", hash);
    recorder->sealed = recorder->frames;
    if (!whole)
        runjudge_recorder_close(recorder);
    return whole;
}

/* ---- Playing back and verifying ---- */

bool runjudge_playback_open(runjudge_playback *playback, const char *manifest, const char *source)
{
    *playback = (runjudge_playback){.event = rjs_list(source, "events")};
    playback->frames = (uint32_t)rjs_number(source, "frames", 0);
    playback->setup.seed = (uint64_t)rjs_number(source, "seed", 0);
    playback->setup.players = (uint32_t)rjs_number(source, "players", 1);
    playback->setup.hash_every = (uint32_t)rjs_number(source, "hash_every", 0);
    rjs_read_start(&playback->setup, manifest, runjudge_json_get(source, "start"));
    const char *inputs = runjudge_json_get(source, "inputs");
    if (inputs && rjs_is(source, "encoding", "rle"))
        playback->rle = inputs + 1;
    return playback->rle || runjudge_json_get(source, "events");
}

static void rjs_read_rle(runjudge_playback *playback)
{
    char *at;
    playback->held = strtoll(playback->rle, &at, 10);
    for (size_t i = 0; i < RUNJUDGE_MAX_LANES; i++)
        playback->lanes[i] = *at == ':' || *at == ',' ? (int32_t)strtol(at + 1, &at, 10) : 0;
    playback->rle = at;
}

const int32_t *runjudge_next(runjudge_playback *playback)
{
    if (playback->frame >= playback->frames)
        return NULL;
    if (playback->rle && --playback->held <= 0)
        rjs_read_rle(playback);
    for (; playback->event; playback->event = runjudge_json_next(playback->event)) {
        const char *item = runjudge_json_first(playback->event);
        if (runjudge_json_number(item, 0) > playback->frame)
            break;
        for (size_t i = 0; i < RUNJUDGE_MAX_LANES && (item = runjudge_json_next(item)); i++)
            playback->lanes[i] = (int32_t)runjudge_json_number(item, 0);
    }
    playback->frame++;
    return playback->lanes;
}

char *runjudge_verify(const char *manifest, const char *job, const runjudge_game *game)
{
    return runjudge_verify_showing(manifest, job, game, NULL);
}

char *runjudge_verify_showing(const char *manifest, const char *job, const runjudge_game *game,
                              int (*show)(const void *state, char *text, size_t room))
{
    static const char *const outcomes[] = {"playing", "won", "lost"};
    runjudge_playback playback;
    const runjudge_setup *setup = &playback.setup;
    void *state =
        runjudge_playback_open(&playback, manifest, job) ? calloc(1, game->state_size) : NULL;
    if (!state)
        return NULL;

    runjudge_buffer out = {0};
    int32_t outcome = 0;
    game->init(state, setup->seed, setup->players, setup->start);
    rjs_print(&out, "RESULT {\"hashes\":[");
    for (const int32_t *lanes; outcome == 0 && (lanes = runjudge_next(&playback));) {
        outcome = game->step(state, lanes);
        if (game->hash && setup->hash_every && playback.frame % setup->hash_every == 0)
            rjs_print(&out, "%s\"%016" PRIx64 "\"", playback.frame > setup->hash_every ? "," : "",
                      game->hash(state));
    }
    rjs_print(&out, "],\"stats\":{");
    const char *name = game->stat ? rjs_list(manifest, "stats") : NULL;
    for (uint32_t i = 0; name; i++, name = runjudge_json_next(name)) {
        rjs_copy(&out, i ? "," : "", name);
        rjs_print(&out, ":%" PRId64, game->stat(state, i));
    }
    rjs_print(&out, "}");
    const char *asked = runjudge_json_get(job, "state");
    int size = show && asked && *asked == 't' ? show(state, NULL, 0) : 0;
    if (size > 0) {
        rjs_print(&out, ",\"state\":");
        char *room = rjs_grow(&out, (size_t)size);
        if (room)
            show(state, room, (size_t)size + 1);
    }
    if (outcome >= 0 && outcome <= 2) {
        rjs_print(&out, ",\"score\":%" PRId64 ",\"frames\":%" PRIu32 ",\"outcome\":\"%s\"}",
                  game->score(state), playback.frame, outcomes[outcome]);
    } else if (outcome == 3) {
        out.size = 0;
        rjs_print(&out, "RESULT {\"illegal\":\"frame %" PRIu32 " breaks the rules\"}",
                  playback.frame - 1);
    } else {
        /* A bug in the game must fail the run, and not reject it. */
        out.size = 0;
        rjs_print(&out, "frame %" PRIu32 ": step gave %" PRId32 ", not an outcome",
                  playback.frame - 1, outcome);
    }
    free(state);
    return rjs_finish(&out);
}

#ifndef RUNJUDGE_NO_CLIENT

#include <curl/curl.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RJS_PATH_SIZE = 2048,
    RJS_MAX_REPLY = 64 << 20,
    RJS_SOON = 1,      /* seconds from a start or a sign-in until the queue is looked at */
    RJS_PATIENCE = 20, /* how many times longer a run waits when the server cannot take it yet */
    RJS_SIGN_IN_SECONDS = 600, /* that a sign-in in a browser lasts */
    RJS_LOCK_SECONDS = 10,     /* after which a lock counts as left behind by a process that died */
    RJS_REFUSED_SECONDS = 30 * 86400, /* for which a token that the server refuses is kept */
};

/* ---- Requests ---- */

static const runjudge_reply *rjs_fail(runjudge_client *client, const char *code, const char *detail)
{
    client->reply = (runjudge_reply){.body = "{}"};
    snprintf(client->reply.code, sizeof client->reply.code, "%s", code);
    snprintf(client->reply.detail, sizeof client->reply.detail, "%s", detail);
    return &client->reply;
}

static const runjudge_reply *rjs_succeed(runjudge_client *client, const char *body)
{
    client->reply = (runjudge_reply){.ok = true, .status = 200, .body = body};
    return &client->reply;
}

/* A reply that is set aside while other requests are made. */
typedef struct {
    runjudge_reply reply;
    runjudge_buffer received;
} rjs_aside;

static rjs_aside rjs_set_aside(runjudge_client *client)
{
    rjs_aside aside = {client->reply, client->received};
    client->received = (runjudge_buffer){0};
    return aside;
}

static const runjudge_reply *rjs_put_back(runjudge_client *client, const rjs_aside *aside)
{
    free(client->received.data);
    client->received = aside->received;
    client->reply = aside->reply;
    return &client->reply;
}

/* Might the same request work in a moment? */
static bool rjs_is_transient(const runjudge_reply *reply)
{
    long status = reply->status;
    return strcmp(reply->code, "offline") == 0 || strcmp(reply->code, "bad_reply") == 0 ||
           status == 408 || status == 429 || (status >= 502 && status <= 504);
}

/* Has the server taken the run, or refused it for good? */
static bool rjs_is_settled(const runjudge_reply *reply)
{
    long status = reply->status;
    bool refused =
        status == 400 || status == 403 || status == 409 || status == 413 || status == 422;
    bool mendable =
        strcmp(reply->code, "bad_reply") == 0 || strcmp(reply->code, "name_taken") == 0 ||
        strcmp(reply->code, "sign_in_required") == 0 || strcmp(reply->code, "unknown_version") == 0;
    return reply->ok || (refused && !mendable);
}

static size_t rjs_receive(char *bytes, size_t one, size_t size, void *context)
{
    runjudge_buffer *buffer = (runjudge_buffer *)context;
    if (buffer)
        rjs_add(buffer, bytes, one * size);
    return buffer && (buffer->failed || buffer->size > RJS_MAX_REPLY) ? 0 : one * size;
}

/* Starts a transfer; NULL when out of memory. */
static CURL *rjs_begin(runjudge_client *client, const char *method, const char *path,
                       const char *body, const char *token, runjudge_buffer *received)
{
    char url[sizeof client->url + RJS_PATH_SIZE];
    snprintf(url, sizeof url, "%s%s", client->url, path);
    CURL *curl = curl_easy_init();
    bool failed = !curl || curl_easy_setopt(curl, CURLOPT_URL, url) ||
                  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method) ||
                  (body && curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, body)) ||
                  (*token && curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER)) ||
                  (*token && curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token)) ||
                  curl_easy_setopt(curl, CURLOPT_TIMEOUT, client->timeout) ||
                  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) ||
                  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, rjs_receive) ||
                  curl_easy_setopt(curl, CURLOPT_WRITEDATA, received) ||
                  curl_multi_add_handle(client->transfers, curl);
    if (failed)
        curl_easy_cleanup(curl);
    return failed ? NULL : curl;
}

static void rjs_end(runjudge_client *client, void **transfer)
{
    if (*transfer) {
        curl_multi_remove_handle(client->transfers, *transfer);
        curl_easy_cleanup(*transfer);
    }
    *transfer = NULL;
}

/* Moves every transfer on without waiting. CURLE_AGAIN means that `awaited` has not ended. */
static CURLcode rjs_pump(runjudge_client *client, const CURL *awaited)
{
    int count;
    CURLcode result =
        curl_multi_perform(client->transfers, &count) ? CURLE_FAILED_INIT : CURLE_AGAIN;
    for (CURLMsg *message; (message = curl_multi_info_read(client->transfers, &count));) {
        CURL *ended = message->easy_handle;
        if (ended == awaited)
            result = message->data.result;
        if (ended == client->probe) {
            client->reachable = message->data.result == CURLE_OK;
            rjs_end(client, &client->probe);
            continue;
        }
        for (size_t i = 0; i < RUNJUDGE_MAX_SEALS; i++)
            if (client->seals[i] == ended)
                rjs_end(client, &client->seals[i]);
    }
    return result;
}

static void rjs_sleep(runjudge_client *client, double seconds)
{
    for (double until = rjs_now() + seconds; rjs_now() < until; rjs_pump(client, NULL))
        curl_multi_poll(client->transfers, NULL, 0, 10, NULL);
}

static bool rjs_creates(const char *method, const char *path)
{
    const char *last = strrchr(path, '/');
    return last && strcmp(method, "POST") == 0 &&
           (strcmp(last, "/players") == 0 || strcmp(last, "/tickets") == 0 ||
            strcmp(last, "/runs") == 0);
}

/* A proxy's own JSON must not pass for a token or a verdict. */
static void rjs_read_reply(runjudge_client *client, CURL *curl, bool creates)
{
    runjudge_reply *reply = &client->reply;
    const char *body = client->received.size ? rjs_space(client->received.data) : "";
    long status = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    bool whole = status == 204 || (*body == '{' && rjs_skip(body));
    bool ok = status < 300 && whole && (!creates || runjudge_json_get(body, "id"));
    *reply = (runjudge_reply){.ok = ok, .body = body};
    if (status >= 300) {
        runjudge_json_text(runjudge_json_get(body, "code"), reply->code, sizeof reply->code);
        runjudge_json_text(runjudge_json_get(body, "detail"), reply->detail, sizeof reply->detail);
    }
    if (!ok && !(reply->code[0] && reply->detail[0]))
        rjs_fail(client, "bad_reply", "The answer is not from a runjudge server.");
    reply->status = status;
    reply->retry_after = (double)retry_after;
}

static const runjudge_reply *rjs_ask(runjudge_client *client, const char *method, const char *path,
                                     const char *body, const char *token)
{
    client->received.size = 0;
    client->received.failed = false;
    void *curl = rjs_begin(client, method, path, body, token, &client->received);
    CURLcode result = CURLE_OUT_OF_MEMORY;
    while (curl && (result = rjs_pump(client, curl)) == CURLE_AGAIN)
        curl_multi_poll(client->transfers, NULL, 0, 100, NULL);
    if (result == CURLE_OK)
        rjs_read_reply(client, curl, rjs_creates(method, path));
    else
        rjs_fail(client, "offline", curl_easy_strerror(result));
    rjs_end(client, &curl);
    return &client->reply;
}

/* After try number `tries`: waits and returns true if there should be another. */
static bool rjs_again(runjudge_client *client, int tries, int attempts)
{
    double wait = client->backoff * (1 + (double)((uint64_t)(rjs_now() * 1e6) % 1000) / 1000);
    for (int i = 1; i < tries; i++)
        wait *= 2;
    if (client->reply.retry_after > 0)
        wait = client->reply.retry_after;
    if (!rjs_is_transient(&client->reply) || tries >= attempts || wait > client->max_wait)
        return false;
    rjs_sleep(client, wait);
    return true;
}

static void rjs_quote(runjudge_buffer *out, const char *before, const char *text)
{
    rjs_print(out, "%s\"", before);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        rjs_print(out, *at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    rjs_print(out, "\"");
}

/* The object `fields` with a text member more for each key and value that follow, up to a NULL.
 * To be freed; NULL when out of memory. */
static char *rjs_with(const char *fields, ...)
{
    runjudge_buffer out = {0};
    const char *separator = "{";
    va_list arguments;
    va_start(arguments, fields);
    for (const char *key; (key = va_arg(arguments, const char *)); separator = ",") {
        rjs_quote(&out, separator, key);
        rjs_quote(&out, ":", va_arg(arguments, const char *));
    }
    va_end(arguments);
    const char *members = rjs_inside(fields, '{');
    rjs_print(&out, "%s%s", members ? "," : "", members ? members : "}");
    out.failed |= !fields;
    return rjs_finish(&out);
}

#define RJS_WITH(...) rjs_with(__VA_ARGS__, (const char *)NULL)
#define RJS_READ(object, key, array)                                                               \
    runjudge_json_text(runjudge_json_get(object, key), array, sizeof(array))
#define RJS_SET(array, text) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, text)

static bool rjs_same(const char *one, const char *other)
{
    return strcmp(one, other) == 0;
}

/* Takes over `body`, as RJS_WITH gave it. */
static const runjudge_reply *rjs_post(runjudge_client *client, const char *path, char *body,
                                      const char *token)
{
    if (body)
        rjs_ask(client, "POST", path, body, token);
    else
        rjs_fail(client, "no_memory", "Out of memory.");
    free(body);
    return &client->reply;
}

/* ---- The folder ---- */

typedef struct {
    char text[RJS_PATH_SIZE];
} rjs_path;

static rjs_path rjs_path_of(const runjudge_client *client, const char *prefix, const char *key)
{
    rjs_path path;
    snprintf(path.text, sizeof path.text, "%s/%s%s.json", client->folder, prefix, key);
    return path;
}

/* The file is replaced whole or not at all. */
static bool rjs_save(const char *path, const char *text)
{
    char draft[RJS_PATH_SIZE + 32];
    snprintf(draft, sizeof draft, "%s.%ld.new", path, (long)getpid());
    int file = text ? open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;
    bool written =
        file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text) && fsync(file) == 0;
    if (file >= 0 && close(file) == 0 && written && rename(draft, path) == 0)
        return true;
    fprintf(stderr, "runjudge: cannot write %s\n", path);
    remove(draft);
    return false;
}

/* Takes over `text`, as RJS_WITH gave it. */
static void rjs_save_and_free(const char *path, char *text)
{
    rjs_save(path, text);
    free(text);
}

/* The files whose keys begin with `prefix`, in order. */
static glob_t rjs_find(const runjudge_client *client, const char *prefix)
{
    runjudge_buffer pattern = {0};
    glob_t found = {0};
    for (const char *at = client->folder; *at; at++)
        rjs_print(&pattern, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    rjs_print(&pattern, "/%s*.json", prefix);
    if (!pattern.failed)
        glob(pattern.data, 0, NULL, &found);
    free(pattern.data);
    return found;
}

static bool rjs_has_any(const runjudge_client *client, const char *prefix)
{
    glob_t found = rjs_find(client, prefix);
    bool any = found.gl_pathc > 0;
    globfree(&found);
    return any;
}

/* A process has the lock if it writes a lock file and then finds no other. Gives the file to
 * remove.
 */
static rjs_path rjs_lock(runjudge_client *client)
{
    for (;;) {
        char key[64];
        long long now = (long long)rjs_now();
        snprintf(key, sizeof key, "%lld-%ld", now, (long)getpid());
        rjs_path own = rjs_path_of(client, "lock-", key);
        bool alone = true;
        rjs_save(own.text, "{}");
        glob_t found = rjs_find(client, "lock-");
        for (size_t i = 0; i < found.gl_pathc; i++) {
            const char *other = strrchr(found.gl_pathv[i], '/') + strlen("/lock-");
            if (llabs(now - strtoll(other, NULL, 10)) >= RJS_LOCK_SECONDS)
                remove(found.gl_pathv[i]);
            else if (!rjs_same(other, strrchr(own.text, '/') + strlen("/lock-")))
                alone = false;
        }
        globfree(&found);
        if (alone)
            return own;
        remove(own.text);
        rjs_sleep(client, (double)((long long)(rjs_now() * 1e6) % 30) / 1000);
    }
}

/* All empty where there is none. */
typedef struct {
    char id[96], name[160], token[256];
} rjs_player;

static rjs_player rjs_read_player(const char *json)
{
    rjs_player player = {"", "", ""};
    if (*RJS_READ(json, "token", player.token)) {
        RJS_READ(json, "id", player.id);
        RJS_READ(json, "name", player.name);
    }
    return player;
}

static char *rjs_write_player(const rjs_player *player)
{
    return RJS_WITH("{}", "id", player->id, "name", player->name, "token", player->token);
}

static rjs_player rjs_load_player(const char *path)
{
    char *text = runjudge_read_file(path);
    rjs_player player = rjs_read_player(text);
    free(text);
    return player;
}

static rjs_player rjs_stored_player(const runjudge_client *client)
{
    return rjs_load_player(rjs_path_of(client, "", "player").text);
}

/* A run that waits, or a guest's proof. A run is a `guest`'s, a `player`'s, or that of a `name`
 * that is yet to be registered. A proof is a `name`'s until a `player` claims it. */
typedef struct {
    char board[128], guest[160], name[160], player[96], proof[132];
    bool from_1_0; /* which said nothing of the player */
    const char *replay;
    char *text; /* to be freed; `replay` points into it */
} rjs_record;

/* What is missing or damaged has neither replay nor proof. */
static rjs_record rjs_load(const char *path)
{
    rjs_record record = {.text = runjudge_read_file(path)};
    RJS_READ(record.text, "board", record.board);
    RJS_READ(record.text, "guest", record.guest);
    RJS_READ(record.text, "name", record.name);
    RJS_READ(record.text, "player", record.player);
    RJS_READ(record.text, "proof", record.proof);
    record.from_1_0 = !runjudge_json_get(record.text, "player");
    const char *replay = runjudge_json_get(record.text, "replay");
    if (replay && *replay == '{') {
        record.text[rjs_skip(replay) - record.text] = '\0';
        record.replay = replay;
    }
    return record;
}

static void rjs_save_record(const char *path, const rjs_record *record)
{
    runjudge_buffer out = {0};
    rjs_quote(&out, "{\"name\":", record->name);
    rjs_quote(&out, ",\"player\":", record->player);
    if (record->replay) {
        rjs_quote(&out, ",\"board\":", record->board);
        rjs_quote(&out, ",\"guest\":", record->guest);
        rjs_copy(&out, ",\"replay\":", record->replay);
    } else {
        rjs_quote(&out, ",\"proof\":", record->proof);
    }
    rjs_print(&out, "}");
    rjs_save_and_free(path, rjs_finish(&out));
}

/* ---- Whose runs are whose ---- */

typedef enum {
    RJS_NAMED_RUNS,
    RJS_GUEST_RUNS,
    RJS_PROOFS
} rjs_kind;

/* Gives what stands under a name, and is no player's yet, to a player or else to another name. */
static void rjs_hand_over(const runjudge_client *client, rjs_kind kind, const char *name,
                          const char *player, const char *new_name)
{
    glob_t found = rjs_find(client, kind == RJS_PROOFS ? "guest-" : "run-");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        rjs_record record = rjs_load(found.gl_pathv[i]);
        bool of_guest = record.guest[0] != '\0';
        if ((record.replay || record.proof[0]) && !record.player[0] &&
            of_guest == (kind == RJS_GUEST_RUNS) &&
            rjs_same(of_guest ? record.guest : record.name, name)) {
            record.guest[0] = '\0';
            RJS_SET(record.player, player);
            RJS_SET(record.name, new_name);
            rjs_save_record(found.gl_pathv[i], &record);
        }
        free(record.text);
    }
    globfree(&found);
}

static void rjs_flush_in(runjudge_client *client, double seconds)
{
    client->flush_at = rjs_now() + seconds;
}

static void rjs_claim(runjudge_client *client, const rjs_player *player, const char *name)
{
    rjs_hand_over(client, RJS_PROOFS, name, player->id, "");
    rjs_hand_over(client, RJS_GUEST_RUNS, name, player->id, "");
    rjs_hand_over(client, RJS_NAMED_RUNS, name, player->id, "");
    rjs_flush_in(client, RJS_SOON);
}

static const char *rjs_guest_name(const runjudge_client *client)
{
    return client->guest ? client->name : "";
}

/* May the run go out while this is the player? */
static bool rjs_is_ours(const runjudge_client *client, const rjs_player *player,
                        const rjs_record *run)
{
    if (run->player[0])
        return rjs_same(run->player, player->id);
    const char *ours = player->token[0] && !*rjs_guest_name(client) ? player->name : client->name;
    return !run->name[0] || !*ours || rjs_same(run->name, ours);
}

/* The guest's proof, which is made if there is none; it is empty if the system has no randomness.
 * Each has a file of its own, so two processes that make one at once lose neither. */
static rjs_record rjs_proof_of(const runjudge_client *client, const char *guest)
{
    rjs_record kept = {0};
    glob_t found = rjs_find(client, "guest-");
    for (size_t i = 0; i < found.gl_pathc && !kept.proof[0]; i++) {
        rjs_record record = rjs_load(found.gl_pathv[i]);
        if (!record.player[0] && rjs_same(record.name, guest))
            RJS_SET(kept.proof, record.proof);
        free(record.text);
    }
    globfree(&found);
    uint64_t bits[2];
    int source = kept.proof[0] ? -1 : open("/dev/urandom", O_RDONLY);
    if (source < 0)
        return kept;
    if (read(source, bits, sizeof bits) == (ssize_t)sizeof bits) {
        snprintf(kept.proof, sizeof kept.proof, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
        RJS_SET(kept.name, guest);
        rjs_save_record(rjs_path_of(client, "guest-", kept.proof).text, &kept);
    }
    close(source);
    return kept;
}

/* ---- The player ---- */

static void rjs_set_player(runjudge_client *client, const rjs_player *player)
{
    free(client->player);
    client->player = player ? rjs_write_player(player) : NULL;
}

/* A client keeps its player. Having none, it takes one that another process has saved since. */
static rjs_player rjs_current(runjudge_client *client)
{
    if (client->player)
        return rjs_read_player(client->player);
    rjs_player stored = rjs_stored_player(client);
    if (stored.token[0])
        rjs_set_player(client, &stored);
    return stored;
}

/* The only way in which the saved player changes. False if their token is not the one expected,
 * which is "" for nobody and NULL for anybody. */
static bool rjs_replace(runjudge_client *client, const char *expected, const rjs_player *player)
{
    rjs_path held = rjs_lock(client), path = rjs_path_of(client, "", "player");
    rjs_player before = rjs_stored_player(client);
    bool as_expected = !expected || rjs_same(expected, before.token);
    if (as_expected && before.token[0] && !(player && rjs_same(before.id, player->id))) {
        /* Runs that name nobody, as those of 1.0.0, are this player's and not the next one's. */
        rjs_hand_over(client, RJS_NAMED_RUNS, "", before.id, "");
        remove(path.text);
    }
    if (as_expected && player)
        rjs_save_and_free(path.text, rjs_write_player(player));
    remove(held.text);
    return as_expected;
}

/* Leaves nothing by which a player could come back unasked. */
static void rjs_leave(runjudge_client *client)
{
    glob_t found = rjs_find(client, "refused-");
    for (size_t i = 0; i < found.gl_pathc; i++)
        remove(found.gl_pathv[i]);
    globfree(&found);
    client->name[0] = '\0';
}

static void rjs_forget(runjudge_client *client, const rjs_player *player)
{
    rjs_replace(client, player->token, NULL);
    rjs_set_player(client, NULL);
}

/* Gives one id's runs, proofs and ticket to another. */
static void rjs_inherit(runjudge_client *client, const char *former, const char *heir)
{
    glob_t found = rjs_find(client, "");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        rjs_record record = rjs_load(found.gl_pathv[i]);
        if ((record.replay || record.proof[0]) && rjs_same(record.player, former)) {
            RJS_SET(record.player, heir);
            rjs_save_record(found.gl_pathv[i], &record);
        }
        free(record.text);
    }
    globfree(&found);
    if (rjs_same(client->ticket_holder, former))
        RJS_SET(client->ticket_holder, heir);
}

/* Takes back a player who was set aside. */
static void rjs_restore(runjudge_client *client, const rjs_player *player)
{
    if (!rjs_replace(client, "", player))
        return;
    rjs_set_player(client, player);
    if (rjs_stored_player(client).token[0])
        remove(rjs_path_of(client, "refused-", player->id).text);
    /* Whoever had their name here meanwhile stood in for them. */
    glob_t found = rjs_find(client, "refused-");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        rjs_player other = rjs_load_player(found.gl_pathv[i]);
        if (rjs_same(other.name, player->name))
            rjs_inherit(client, other.id, player->id);
    }
    globfree(&found);
    rjs_hand_over(client, RJS_NAMED_RUNS, client->name, player->id, "");
    rjs_flush_in(client, RJS_SOON);
}

/* A server on the wrong database refuses good tokens. So a client with no player tries those that
 * were set aside. False if the client's reply leaves one of them in doubt. */
static bool rjs_revive(runjudge_client *client)
{
    glob_t found = rjs_find(client, "refused-");
    bool sure = true;
    for (size_t i = 0; sure && i < found.gl_pathc && !rjs_current(client).token[0]; i++) {
        char *text = runjudge_read_file(found.gl_pathv[i]);
        rjs_player player = rjs_read_player(text);
        double age = rjs_now() - (double)rjs_number(text, "since", 0);
        free(text);
        const runjudge_reply *reply = rjs_ask(client, "GET", "/v1/players/me", NULL, player.token);
        sure =
            reply->ok || rjs_same(reply->code, "unauthorized") || rjs_same(reply->code, "banned");
        if (rjs_same(reply->code, "unauthorized") && age > RJS_REFUSED_SECONDS)
            remove(found.gl_pathv[i]);
        if (reply->ok && *RJS_READ(reply->body, "name", player.name))
            rjs_restore(client, &player);
    }
    globfree(&found);
    return sure;
}

/* Sets aside a token that the server says is nobody's, and follows a rename. The reply stays. */
static void rjs_check(runjudge_client *client, const rjs_player *player)
{
    rjs_player now = *player;
    rjs_aside aside = rjs_set_aside(client);
    const runjudge_reply *reply = rjs_ask(client, "GET", "/v1/players/me", NULL, player->token);
    if (rjs_same(reply->code, "unauthorized")) {
        /* A token that cannot be set aside stays where it is. */
        char since[48];
        snprintf(since, sizeof since, "{\"since\":%lld}", (long long)rjs_now());
        char *text =
            RJS_WITH(since, "id", player->id, "name", player->name, "token", player->token);
        if (rjs_save(rjs_path_of(client, "refused-", player->id).text, text))
            rjs_forget(client, player);
        free(text);
        rjs_revive(client);
    } else if (reply->ok && *RJS_READ(reply->body, "name", now.name) &&
               !rjs_same(now.name, player->name)) {
        rjs_set_player(client, &now);
        rjs_replace(client, now.token, &now);
    }
    rjs_put_back(client, &aside);
}

/* With the player's token, if there is a player. */
static const runjudge_reply *rjs_signed(runjudge_client *client, const char *method,
                                        const char *path, const char *body)
{
    rjs_player player = rjs_current(client);
    if (rjs_ask(client, method, path, body, player.token)->status == 401 && player.token[0])
        rjs_check(client, &player);
    return &client->reply;
}

static const runjudge_reply *rjs_bring_claimed(runjudge_client *client, const rjs_player *player)
{
    glob_t found = rjs_find(client, "guest-");
    const runjudge_reply *reply = rjs_succeed(client, "{}");
    for (size_t i = 0; i < found.gl_pathc && reply->ok; i++) {
        rjs_record kept = rjs_load(found.gl_pathv[i]);
        if (kept.proof[0] && rjs_same(kept.player, player->id)) {
            rjs_post(client, "/v1/players/me/guest-runs", RJS_WITH("{}", "proof", kept.proof),
                     player->token);
            if (runjudge_json_get(reply->body, "brought"))
                remove(found.gl_pathv[i]);
        }
        free(kept.text);
    }
    globfree(&found);
    if (rjs_is_transient(reply))
        rjs_flush_in(client, client->flush_every);
    return reply;
}

/* Makes the reply's player this device's, with what they played here before. `token` is for a
 * reply that has none. */
static const runjudge_reply *rjs_adopt(runjudge_client *client, const char *token,
                                       const char *former_name, bool saved)
{
    if (!client->reply.ok)
        return &client->reply;
    rjs_player player;
    RJS_READ(client->reply.body, "name", player.name);
    if (!*RJS_READ(client->reply.body, "token", player.token))
        RJS_SET(player.token, token);
    if (!*RJS_READ(client->reply.body, "id", player.id) || !player.token[0])
        return rjs_fail(client, "bad_reply", "The answer is not from a runjudge server.");
    if (!saved)
        rjs_replace(client, NULL, &player);
    rjs_set_player(client, &player);
    remove(rjs_path_of(client, "refused-", player.id).text);
    for (const char *id = rjs_list(client->reply.body, "merged"); id; id = runjudge_json_next(id)) {
        char former[sizeof player.id];
        rjs_inherit(client, runjudge_json_text(id, former, sizeof former), player.id);
    }
    client->guest = false;
    const char *names[] = {"", former_name, client->name, player.name};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        rjs_claim(client, &player, names[i]);
    rjs_aside aside = rjs_set_aside(client);
    rjs_bring_claimed(client, &player);
    return rjs_put_back(client, &aside);
}

/* The player, who is registered if there is none. */
static const runjudge_reply *rjs_enrol(runjudge_client *client, const char *name)
{
    char wanted[sizeof client->name], former[sizeof client->name];
    RJS_SET(wanted, name);
    RJS_SET(former, client->name);
    rjs_current(client);
    if (client->player)
        return rjs_succeed(client, client->player);
    if (!wanted[0])
        return rjs_fail(client, "no_name", "No name is set.");
    if (!client->guest)
        RJS_SET(client->name, wanted);
    if (!rjs_revive(client))
        return &client->reply;
    if (client->player)
        return rjs_succeed(client, client->player);
    const runjudge_reply *reply = rjs_post(
        client, "/v1/players", RJS_WITH("{}", "name", wanted, "device", client->device), "");
    if (reply->ok)
        RJS_SET(client->name, wanted);
    rjs_player fresh = rjs_read_player(reply->body);
    bool saved = reply->ok && fresh.token[0] && rjs_replace(client, "", &fresh);
    rjs_player first = saved ? fresh : rjs_current(client);
    if (client->player) {
        /* Another process was quicker. Its player stays, and this one gives the name back. */
        if (reply->ok)
            rjs_ask(client, "DELETE", "/v1/players/me", NULL, fresh.token);
        rjs_hand_over(client, RJS_NAMED_RUNS, wanted, first.id, "");
        return rjs_succeed(client, client->player);
    }
    /* Those runs go out under whatever name the player picks next. */
    if (rjs_same(reply->code, "name_taken"))
        rjs_hand_over(client, RJS_NAMED_RUNS, wanted, "", "");
    return rjs_adopt(client, "", former, saved);
}

const runjudge_reply *runjudge_register_as(runjudge_client *client, const char *name)
{
    rjs_player player = rjs_current(client);
    if (player.token[0])
        rjs_check(client, &player);
    if (!client->player && !client->guest && !rjs_same(name, client->name))
        rjs_hand_over(client, RJS_NAMED_RUNS, client->name, "", name);
    return rjs_enrol(client, name);
}

const runjudge_reply *runjudge_register(runjudge_client *client)
{
    return runjudge_register_as(client, client->name);
}

const runjudge_reply *runjudge_use_token(runjudge_client *client, const char *token)
{
    char trimmed[256];
    token = rjs_space(token);
    snprintf(trimmed, sizeof trimmed, "%.*s", (int)strcspn(token, " \t\r\n"), token);
    rjs_ask(client, "GET", "/v1/players/me", NULL, trimmed);
    return rjs_adopt(client, trimmed, "", false);
}

const runjudge_reply *runjudge_link_code(runjudge_client *client)
{
    return rjs_signed(client, "POST", "/v1/players/me/link-codes", "{}");
}

const runjudge_reply *runjudge_recovery_code(runjudge_client *client)
{
    return rjs_signed(client, "POST", "/v1/players/me/recovery", "{}");
}

/* The client's reply is the one that began the sign-in. */
static void rjs_await_browser(runjudge_client *client, runjudge_waiting *waiting, void *context)
{
    const runjudge_reply *reply = &client->reply;
    char url[2 * RJS_PATH_SIZE], check[16], wait[256];
    RJS_READ(reply->body, "url", url);
    RJS_READ(reply->body, "check", check);
    RJS_READ(reply->body, "wait", wait);
    double interval = (double)rjs_number(reply->body, "interval", 2);
    double deadline = rjs_now() + RJS_SIGN_IN_SECONDS, ask_at = rjs_now() + interval;
    for (bool first = true; waiting && waiting(url, check, first, context); first = false) {
        if (rjs_now() < ask_at) {
            rjs_sleep(client, 0.1);
            continue;
        }
        rjs_post(client, "/v1/sign-ins", RJS_WITH("{}", "wait", wait), "");
        if (reply->status != 202 && !(rjs_is_transient(reply) && rjs_now() < deadline))
            return;
        ask_at = rjs_now() + (reply->retry_after > interval ? reply->retry_after : interval);
    }
    rjs_fail(client, "cancelled", "The sign-in was cancelled.");
}

const runjudge_reply *runjudge_sign_in_with(runjudge_client *client, const char *how,
                                            runjudge_waiting *waiting, void *context)
{
    if (runjudge_json_get(how, "provider") && !rjs_revive(client))
        return &client->reply;
    char *body = runjudge_json_get(how, "name")
                     ? RJS_WITH(how, "device", client->device)
                     : RJS_WITH(how, "device", client->device, "name", client->name);
    if (!body)
        return rjs_fail(client, "no_memory", "Out of memory.");
    rjs_player player = rjs_current(client);
    bool adding = player.token[0] && !client->guest && runjudge_json_get(body, "provider");
    if (adding && rjs_signed(client, "POST", "/v1/players/me/identities", body)->status == 401)
        adding = client->player != NULL;
    if (!adding)
        rjs_ask(client, "POST", "/v1/sign-ins", body, "");
    free(body);
    if (client->reply.status == 202 && runjudge_json_get(client->reply.body, "wait"))
        rjs_await_browser(client, waiting, context);
    return rjs_adopt(client, adding ? player.token : "", "", false);
}

/* Takes over `how`, as RJS_WITH gave it. */
static const runjudge_reply *rjs_sign_in(runjudge_client *client, char *how,
                                         runjudge_waiting *waiting, void *context)
{
    runjudge_sign_in_with(client, how, waiting, context);
    free(how);
    return &client->reply;
}

const runjudge_reply *runjudge_link(runjudge_client *client, const char *code)
{
    return rjs_sign_in(client, RJS_WITH("{}", "code", code), NULL, NULL);
}

const runjudge_reply *runjudge_recover(runjudge_client *client, const char *recovery)
{
    return rjs_sign_in(client, RJS_WITH("{}", "recovery", recovery), NULL, NULL);
}

const runjudge_reply *runjudge_sign_in(runjudge_client *client, const char *provider,
                                       runjudge_waiting *waiting, void *context)
{
    return rjs_sign_in(client, RJS_WITH("{}", "provider", provider), waiting, context);
}

const runjudge_reply *runjudge_sign_in_with_steam(runjudge_client *client, const char *ticket)
{
    return rjs_sign_in(client, RJS_WITH("{}", "provider", "steam", "ticket", ticket), NULL, NULL);
}

const runjudge_reply *runjudge_sign_out(runjudge_client *client)
{
    rjs_player player = rjs_current(client);
    rjs_leave(client);
    if (!player.token[0])
        return rjs_succeed(client, "{}");
    rjs_forget(client, &player);
    return rjs_ask(client, "DELETE", "/v1/players/me/tokens/current", NULL, player.token);
}

const runjudge_reply *runjudge_erase(runjudge_client *client)
{
    rjs_player player = rjs_current(client);
    if (rjs_signed(client, "DELETE", "/v1/players/me", NULL)->status != 204 || !player.id[0])
        return &client->reply;
    rjs_leave(client);
    rjs_forget(client, &player);
    glob_t found = rjs_find(client, "");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        rjs_record record = rjs_load(found.gl_pathv[i]);
        if ((record.replay || record.proof[0]) && rjs_same(record.player, player.id))
            remove(found.gl_pathv[i]);
        free(record.text);
    }
    globfree(&found);
    return &client->reply;
}

const runjudge_reply *runjudge_bring(runjudge_client *client, const char *guest)
{
    rjs_player player = rjs_current(client);
    if (!player.token[0])
        return rjs_fail(client, "signed_out", "Nobody is signed in.");
    rjs_claim(client, &player, guest);
    return rjs_bring_claimed(client, &player);
}

/* ---- The client ---- */

bool runjudge_client_open(runjudge_client *client, const char *url, const char *folder,
                          const char *name)
{
    *client = (runjudge_client){
        .attempts = 4, .backoff = 0.5, .max_wait = 30, .timeout = 30, .flush_every = 15};
    size_t length = strlen(url);
    while (length > 0 && url[length - 1] == '/')
        length--;
    if (length >= sizeof client->url || strlen(folder) >= sizeof client->folder ||
        strlen(name) >= sizeof client->name || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return false;
    client->transfers = curl_multi_init();
    if (!client->transfers) {
        curl_global_cleanup();
        return false;
    }
    snprintf(client->url, sizeof client->url, "%.*s", (int)length, url);
    snprintf(client->folder, sizeof client->folder, "%s", folder);
    snprintf(client->name, sizeof client->name, "%s", name);
    mkdir(folder, 0700); /* if this fails, so does saving, which is reported */
    rjs_current(client);
    rjs_flush_in(client, RJS_SOON);
    return true;
}

void runjudge_client_close(runjudge_client *client)
{
    for (size_t i = 0; i < RUNJUDGE_MAX_SEALS; i++)
        rjs_end(client, &client->seals[i]);
    rjs_end(client, &client->probe);
    if (client->transfers) {
        curl_multi_cleanup(client->transfers);
        curl_global_cleanup();
    }
    free(client->player);
    free(client->received.data);
    *client = (runjudge_client){0};
}

const runjudge_reply *runjudge_request(runjudge_client *client, const char *method,
                                       const char *path, const char *body, bool with_token)
{
    return rjs_ask(client, method, path, body,
                   rjs_read_player(with_token ? client->player : NULL).token);
}

static const runjudge_reply *rjs_get(runjudge_client *client, const char *path)
{
    int tries = 0;
    do {
        if (client->guest)
            rjs_ask(client, "GET", path, NULL, "");
        else
            rjs_signed(client, "GET", path, NULL);
    } while (rjs_again(client, ++tries, client->attempts));
    return &client->reply;
}

static const runjudge_reply *rjs_post_as_guest(runjudge_client *client, const char *path,
                                               const char *fields, const char *guest)
{
    return rjs_post(client, path,
                    RJS_WITH(fields, "guest", guest, "proof", rjs_proof_of(client, guest).proof),
                    "");
}

static const runjudge_reply *rjs_take_ticket(runjudge_client *client, const char *path)
{
    if (*rjs_guest_name(client))
        return rjs_post_as_guest(client, path, "{}", client->name);
    if (rjs_enrol(client, client->name)->ok && rjs_signed(client, "POST", path, "{}")->ok) {
        RJS_READ(client->reply.body, "id", client->last_ticket);
        RJS_READ(client->player, "id", client->ticket_holder);
    }
    return &client->reply;
}

bool runjudge_ticket(runjudge_client *client, const char *board, runjudge_setup *setup)
{
    char path[RJS_PATH_SIZE];
    snprintf(path, sizeof path, "/v1/boards/%s/tickets", board);
    const runjudge_reply *reply = rjs_take_ticket(client, path);
    if (reply->status == 401)
        reply = rjs_take_ticket(client, path);
    const char *ticket = reply->ok ? reply->body : NULL;
    runjudge_json_text(runjudge_json_get(ticket, "id"), setup->ticket, sizeof setup->ticket);
    setup->seed = (uint64_t)rjs_number(ticket, "seed", (int64_t)setup->seed);
    setup->seal_every = (uint32_t)rjs_number(ticket, "seal_every", 0);
    return reply->ok;
}

bool runjudge_seal(runjudge_client *client, runjudge_recorder *recorder)
{
    /* Never sent twice: a late seal would say that the game ran slowly. */
    char hash[65], path[128], body[128];
    size_t slot = 0;
    while (slot < RUNJUDGE_MAX_SEALS && client->seals[slot])
        slot++;
    if (runjudge_take_seal(recorder, hash) && slot < RUNJUDGE_MAX_SEALS) {
        snprintf(path, sizeof path, "/v1/tickets/%s/seals", recorder->setup.ticket);
        snprintf(body, sizeof body, "{\"frame\":%" PRIu32 ",\"hash\":\"%s\"}", recorder->frames,
                 hash);
        client->seals[slot] = rjs_begin(client, "POST", path, body, "", NULL);
    }
    rjs_pump(client, NULL);
    for (slot = 0; slot < RUNJUDGE_MAX_SEALS; slot++)
        if (client->seals[slot])
            return true;
    return false;
}

/* ---- The queue ---- */

/* One try. */
static const runjudge_reply *rjs_upload(runjudge_client *client, const rjs_record *run)
{
    char path[RJS_PATH_SIZE];
    snprintf(path, sizeof path, "/v1/boards/%s/runs", run->board);
    bool owned = run->from_1_0 ? client->player != NULL : run->player[0] != '\0';
    const char *guest = run->guest[0] || owned ? run->guest : rjs_guest_name(client);
    if (*guest)
        return rjs_post_as_guest(client, path, run->replay, guest);
    if (!owned && !rjs_enrol(client, client->name)->ok) {
        if (!rjs_is_transient(&client->reply))
            client->reply.status = 401; /* a refused name is no verdict on the run */
        return &client->reply;
    }
    rjs_player player = rjs_current(client);
    if (run->player[0] && !rjs_same(run->player, player.id))
        return rjs_fail(client, "signed_out", "The run waits for its player to sign in.");
    /* If it got there as a guest's and the reply was lost, it must not now pass for a copy. */
    if (rjs_is_transient(rjs_bring_claimed(client, &player)))
        return &client->reply;
    return rjs_signed(client, "POST", path, run->replay);
}

static bool rjs_is_pending(const runjudge_reply *reply)
{
    return rjs_is(reply->body, "status", "pending");
}

/* `about` is JSON with the run's id. */
static const runjudge_reply *rjs_ask_after(runjudge_client *client, const char *about)
{
    char id[96], path[128];
    snprintf(path, sizeof path, "/v1/runs/%s", RJS_READ(about, "id", id));
    return rjs_ask(client, "GET", path, NULL, "");
}

/* If asking fails, the reply stays as it was. A run that stays pending is noted for later. */
static void rjs_await_verdict(runjudge_client *client, const char *key, const char *board)
{
    double wait = client->backoff;
    for (int tries = 0; tries < client->attempts && rjs_is_pending(&client->reply); tries++) {
        rjs_sleep(client, wait);
        wait *= 2;
        rjs_aside aside = rjs_set_aside(client);
        if (runjudge_json_get(rjs_ask_after(client, aside.reply.body)->body, "id"))
            free(aside.received.data);
        else
            rjs_put_back(client, &aside);
    }
    if (!rjs_is_pending(&client->reply))
        return;
    char id[96];
    RJS_READ(client->reply.body, "id", id);
    rjs_save_and_free(rjs_path_of(client, "pending-", key).text,
                      RJS_WITH("{}", "id", id, "key", key, "board", board));
    rjs_flush_in(client, client->flush_every);
}

static void rjs_tell(runjudge_client *client, const char *key, const char *board)
{
    RJS_SET(client->reply.key, key);
    RJS_SET(client->reply.board, board);
    if (client->on_result)
        client->on_result(&client->reply, client->context);
}

static void rjs_ask_for_verdicts(runjudge_client *client)
{
    glob_t found = rjs_find(client, "pending-");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char key[64], board[128], *note = runjudge_read_file(found.gl_pathv[i]);
        const runjudge_reply *reply =
            runjudge_json_get(note, "id") ? rjs_ask_after(client, note) : NULL;
        if (reply && (rjs_same(reply->code, "not_found") ||
                      (runjudge_json_get(reply->body, "id") && !rjs_is_pending(reply)))) {
            remove(found.gl_pathv[i]);
            rjs_tell(client, RJS_READ(note, "key", key), RJS_READ(note, "board", board));
        } else if (reply) {
            rjs_flush_in(client, client->flush_every);
        }
        free(note);
    }
    globfree(&found);
}

static void rjs_send(runjudge_client *client, const char *file, const rjs_record *run, int attempts)
{
    runjudge_reply *reply = &client->reply;
    char key[sizeof reply->key];
    const char *name = strrchr(file, '/') + 1;
    snprintf(key, sizeof key, "%.*s", (int)(strlen(name) - strlen(".json")), name);
    int tries = 0;
    do
        rjs_upload(client, run);
    while (rjs_again(client, ++tries, attempts));
    if (rjs_is_settled(reply)) {
        remove(file);
        rjs_await_verdict(client, key, run->board);
    } else {
        reply->queued = access(file, F_OK) == 0;
        /* A guest's runs, too, go out under the next name. */
        if (rjs_same(reply->code, "name_taken"))
            rjs_hand_over(client, RJS_GUEST_RUNS, run->guest, "", "");
        bool soon = rjs_is_transient(reply) || rjs_same(reply->code, "no_name");
        double wait = client->flush_every * (soon ? 1 : RJS_PATIENCE);
        rjs_flush_in(client, reply->retry_after > wait ? reply->retry_after : wait);
    }
    rjs_tell(client, key, run->board);
}

const runjudge_reply *runjudge_submit(runjudge_client *client, const char *board,
                                      const char *replay)
{
    if (!rjs_inside(replay, '{'))
        return rjs_fail(client, "invalid_replay", "The replay is not a JSON object.");
    char ticket[sizeof client->last_ticket], number[48];
    rjs_record run = {.replay = replay};
    RJS_SET(run.board, board);
    if (*RJS_READ(replay, "ticket", ticket) && rjs_same(ticket, client->last_ticket))
        RJS_SET(run.player, client->ticket_holder);
    else if (*rjs_guest_name(client))
        RJS_SET(run.guest, client->name);
    else if (rjs_current(client).token[0])
        RJS_READ(client->player, "id", run.player);
    else
        RJS_SET(run.name, client->name);
    snprintf(number, sizeof number, "%" PRId64 "-%ld", (int64_t)(rjs_now() * 1e6), (long)getpid());
    rjs_path file = rjs_path_of(client, "run-", number);
    rjs_save_record(file.text, &run);
    rjs_send(client, file.text, &run, client->attempts);
    return &client->reply;
}

size_t runjudge_queued(const runjudge_client *client)
{
    rjs_player player =
        client->player ? rjs_read_player(client->player) : rjs_stored_player(client);
    glob_t found = rjs_find(client, "run-");
    size_t count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        rjs_record run = rjs_load(found.gl_pathv[i]);
        count += rjs_is_ours(client, &player, &run);
        free(run.text);
    }
    globfree(&found);
    return count;
}

static void rjs_flush(runjudge_client *client, int attempts,
                      void (*each)(const runjudge_reply *, void *), void *context)
{
    if (!rjs_revive(client))
        rjs_flush_in(client, client->flush_every);
    glob_t found = rjs_find(client, "run-");
    bool reachable = true;
    for (size_t i = 0; reachable && i < found.gl_pathc; i++) {
        rjs_player player = rjs_current(client);
        rjs_record run = rjs_load(found.gl_pathv[i]);
        if (run.replay && rjs_is_ours(client, &player, &run)) {
            rjs_send(client, found.gl_pathv[i], &run, attempts);
            reachable = !rjs_is_transient(&client->reply);
            if (each)
                each(&client->reply, context);
        }
        free(run.text);
    }
    globfree(&found);
    if (!reachable)
        return;
    rjs_player player = rjs_current(client);
    if (player.token[0])
        rjs_bring_claimed(client, &player);
    rjs_ask_for_verdicts(client);
}

void runjudge_flush(runjudge_client *client, void (*each)(const runjudge_reply *, void *),
                    void *context)
{
    rjs_flush(client, client->attempts, each, context);
}

void runjudge_update(runjudge_client *client)
{
    rjs_pump(client, NULL);
    if (client->flush_every <= 0 || client->probe)
        return;
    if (client->reachable) {
        client->reachable = false;
        client->flush_at = 0;
        rjs_flush(client, 1, NULL, NULL);
    } else if (client->flush_at > 0 && rjs_now() >= client->flush_at) {
        client->flush_at = 0;
        if (runjudge_queued(client) > 0 || rjs_has_any(client, "pending-") ||
            rjs_has_any(client, client->player ? "guest-" : "refused-")) {
            client->probe = rjs_begin(client, "GET", "/healthz", NULL, "", NULL);
            rjs_flush_in(client, client->flush_every);
        }
    }
}

/* ---- Boards ---- */

const runjudge_reply *runjudge_entries(runjudge_client *client, const char *board,
                                       const char *query)
{
    char path[RJS_PATH_SIZE];
    int length = snprintf(path, sizeof path, "/v1/boards/%s/entries?%s", board, query);
    if (length >= RJS_PATH_SIZE)
        return rjs_fail(client, "too_large", "The query is longer than 2,000 bytes.");
    return rjs_get(client, path);
}

const runjudge_reply *runjudge_around_me(runjudge_client *client, const char *board, int limit)
{
    char query[40];
    snprintf(query, sizeof query, "around=me&limit=%d", limit);
    return runjudge_entries(client, board, query);
}

const runjudge_reply *runjudge_download(runjudge_client *client, const char *run)
{
    char path[RJS_PATH_SIZE];
    snprintf(path, sizeof path, "/v1/runs/%s/replay?encoding=rle", run);
    return rjs_get(client, path);
}

#endif
#endif
