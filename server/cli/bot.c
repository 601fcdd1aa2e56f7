/* runjudge bot */
#include "common/shmup/shmup.h"
#include "server/base/files.h"
#include "server/cli/cli.h"
#include "server/formats/replay_json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static rj_status read_start_value(const char *text, rj_values *start, rj_error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals - text > RJ_MAX_KEY)
        return rj_fail(error, RJ_INVALID_REQUEST, "--start %s: write NAME=VALUE, such as lives=9",
                       text);

    char *end;
    errno = 0;
    int64_t value = strtoll(equals + 1, &end, 10);
    if (errno || *end || end == equals + 1)
        return rj_fail(error, RJ_INVALID_REQUEST, "--start %s: the value is not a whole number",
                       text);

    rj_key name = {0};
    memcpy(name, text, (size_t)(equals - text));
    if (rj_values_find(start, name) >= 0)
        return rj_fail(error, RJ_INVALID_REQUEST, "--start gives %s twice", name);
    if (start->count == RJ_MAX_START)
        return rj_fail(error, RJ_INVALID_REQUEST, "--start is given more than %d times",
                       RJ_MAX_START);
    memcpy(start->names[start->count], name, sizeof name);
    start->values[start->count++] = value;
    return RJ_OK;
}

static rj_status read_options(const rj_call *call, rj_shmup_bot_options *options, rj_values *start,
                              rj_error *error)
{
    int64_t seed = 0, style = 0, frames = 0, players = 1;
    rj_status status = rj_call_int(call, "seed", 0, RJ_MAX_SAFE_INTEGER, &seed, error);
    if (status == RJ_OK)
        status = rj_call_int(call, "style", 0, RJ_MAX_SAFE_INTEGER, &style, error);
    if (status == RJ_OK)
        status = rj_call_int(call, "frames", 1, RJ_SHMUP_MAX_FRAMES, &frames, error);
    if (status == RJ_OK)
        status = rj_call_int(call, "players", 1, 2, &players, error);
    for (size_t i = 0; status == RJ_OK && rj_call_option_at(call, "start", i); i++)
        status = read_start_value(rj_call_option_at(call, "start", i), start, error);

    *options = (rj_shmup_bot_options){
        .seed = (uint64_t)seed,
        .style = (uint64_t)style,
        .frames = (uint32_t)frames,
        .players = (uint32_t)players,
        .start = start,
    };
    return status;
}

/* Fits the bot's hands to the encoding and the flags. */
static rj_status read_controls(const rj_call *call, rj_shmup_bot_options *options,
                               rj_encoding *encoding, rj_error *error)
{
    const char *name = rj_call_option(call, "encoding");
    if (name && !rj_encoding_find(name, encoding))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "--encoding %s: choose chars, events, rle, bytes, deflate or packed", name);

    options->aim = rj_call_option(call, "aim") != NULL;
    options->no_focus = *encoding == RJ_CHARS;
    if (*encoding == RJ_CHARS && (options->aim || options->players > 1))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "--encoding chars holds one player's buttons: no --aim, no --players 2");
    return RJ_OK;
}

static int run(const rj_call *call)
{
    rj_shmup_bot_options options;
    rj_values start = {0};
    rj_encoding encoding = RJ_RLE;
    rj_replay replay = {0};
    rj_buffer text = {0};
    rj_error error;

    rj_status status = read_options(call, &options, &start, &error);
    if (status == RJ_OK)
        status = read_controls(call, &options, &encoding, &error);
    if (status == RJ_OK)
        status = rj_shmup_bot(&options, &replay, &error);
    if (status == RJ_OK)
        status = rj_replay_write(&replay, encoding, &text, &error);
    if (status == RJ_OK) {
        rj_buffer_add_byte(&text, '\n');
        status = rj_buffer_status(&text, &error);
    }
    if (status == RJ_OK)
        status = rj_file_write("-", text.data, text.size, &error);

    rj_buffer_free(&text);
    rj_replay_free(&replay);
    return rj_call_exit(status, &error);
}

static const rj_option flags[] = {
    {"seed", "N", "the run's seed (default 0)"},
    {"frames", "N", "stop after this many frames (default: play to the finish)"},
    {"players", "N", "1 or 2 (default 1)"},
    {"start", "NAME=VALUE", "a start value, such as lives=255 or loops=99; may be repeated"},
    {"aim", NULL, "aim with the analog stick"},
    {"style", "N", "play the same seed as a different person would (default 0)"},
    {"encoding", "NAME", "chars, events, rle, bytes, deflate or packed (default rle)"},
    {NULL, NULL, NULL},
};

const rj_command rj_command_bot = {
    .name = "bot",
    .arguments = "",
    .summary = "Play shmup and print a true replay",
    .options = flags,
    .run = run,
};
