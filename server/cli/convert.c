/* runjudge convert */
#include "server/base/files.h"
#include "server/cli/replay_file.h"
#include "server/formats/replay_json.h"

#define ENCODINGS "chars, events, rle, bytes, deflate or packed"

static rj_status read_target(const rj_call *call, rj_encoding *encoding, rj_error *error)
{
    const char *name = rj_call_option(call, "to");
    if (!name)
        return rj_fail(error, RJ_INVALID_REQUEST, "give --to ENCODING: " ENCODINGS);
    if (!rj_encoding_find(name, encoding))
        return rj_fail(error, RJ_INVALID_REQUEST, "--to %.100s: choose " ENCODINGS, name);
    return RJ_OK;
}

static rj_status print(const rj_replay_file *file, rj_encoding encoding, rj_error *error)
{
    rj_buffer text = {0};
    rj_status status = file->has_score
                           ? rj_replay_write(&file->replay, encoding, &text, error)
                           : rj_replay_write_unclaimed(&file->replay, encoding, &text, error);
    rj_buffer_add_byte(&text, '\n');
    if (status == RJ_OK)
        status = rj_buffer_status(&text, error);
    if (status == RJ_OK)
        status = rj_file_write("-", text.data, text.size, error);
    rj_buffer_free(&text);
    return status;
}

static int run(const rj_call *call)
{
    rj_games *games = NULL;
    rj_replay_file file = {0};
    rj_encoding encoding = RJ_RLE;
    rj_error error;

    rj_status status = read_target(call, &encoding, &error);
    if (status == RJ_OK)
        status = rj_call_games(call, &games, &error);
    if (status == RJ_OK)
        status = rj_replay_file_load(call, games, rj_call_option(call, "game"), call->arguments[0],
                                     &file, &error);
    if (status == RJ_OK)
        status = print(&file, encoding, &error);

    rj_replay_free(&file.replay);
    rj_games_close(games);
    return rj_call_exit(status, &error);
}

static const rj_option flags[] = {
    {"to", "ENCODING", ENCODINGS},
    RJ_OPTION_GAME,
    {NULL, NULL, NULL},
};

const rj_command rj_command_convert = {
    .name = "convert",
    .arguments = "FILE --to ENCODING",
    .summary = "Print a replay in another encoding",
    .min_arguments = 1,
    .max_arguments = 1,
    .uses = RJ_USES_GAMES,
    .options = flags,
    .run = run,
};
