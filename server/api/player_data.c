/* All that is stored about one player, as one JSON file.
 *
 * It can be far larger than memory should hold, so it is written to a file with no name, piece by
 * piece. An admin's copy also has two things that are not about the player: the names of staff, and
 * why a game failed on the server. */
#include "server/api/players.h"
#include "server/api/run_json.h"
#include "server/base/clock.h"
#include "server/base/files.h"
#include "server/base/json_writer.h"
#include "server/formats/replay_json.h"
#include "server/store/gamejolt.h"
#include "server/store/player_records.h"
#include "server/store/run_search.h"
#include "server/store/tickets.h"
#include "server/webhooks/webhooks.h"

#include <arpa/inet.h>
#include <endian.h>
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PIECE = 256 * 1024
};

typedef struct {
    rj_app *app;
    rj_player player;
    bool for_admin;
    int file;
    rj_buffer out;

    /* Where the list in hand has got to. */
    bool more;
    int64_t last;
    rj_ticket ticket;
    const rj_record_list *records;
    rj_status status;
    rj_error *error;
} download;

/* The JSON writer places a comma by the last byte, so that one stays in memory until the end. */
static rj_status flush(download *self, size_t kept, rj_error *error)
{
    rj_buffer *out = &self->out;
    if (out->failed)
        return rj_fail_memory(error);
    for (size_t done = 0; done < out->size - kept;) {
        ssize_t written = write(self->file, out->data + done, out->size - kept - done);
        if (written < 0)
            return rj_fail(error, RJ_STORAGE_UNAVAILABLE, "cannot write the file: %s",
                           strerror(errno));
        done += (size_t)written;
    }
    memmove(out->data, out->data + out->size - kept, kept + 1);
    out->size = kept;
    return RJ_OK;
}

static rj_status write_list(download *self, const char *key, rj_work write_next, rj_error *error)
{
    rj_status status = RJ_OK;
    self->last = 0;
    rj_json_array(&self->out, key);
    for (self->more = true; status == RJ_OK && self->more;) {
        status = rj_store_read(self->app->store, write_next, self, error);
        if (status == RJ_OK && self->out.size >= PIECE)
            status = flush(self, 1, error);
    }
    rj_json_end_array(&self->out);
    return status;
}

static rj_status write_account(rj_db *db, void *context, rj_error *error)
{
    download *self = context;
    rj_credentials credentials;
    (void)error;
    rj_credentials_load(db, self->player.number, &credentials);
    rj_json_object(&self->out, "player");
    rj_api_describe_player(self->app, &self->player, true, &self->out);
    rj_json_end_object(&self->out);
    rj_api_write_devices(self->app, &credentials, 0, &self->out);
    rj_api_write_identities(&credentials, &self->out);
    return RJ_OK;
}

/* ---- Runs ---- */

static rj_status write_replay(rj_db *db, download *self, const rj_run *run, rj_error *error)
{
    rj_replay replay = {0};
    rj_buffer text = {0};
    rj_status status = rj_store_load_replay(db, run->number, &replay, error);
    if (status == RJ_OK)
        status = (replay.score_unknown ? rj_replay_write_unclaimed
                                       : rj_replay_write)(&replay, replay.encoding, &text, error);
    if (status == RJ_OK)
        rj_json_raw(&self->out, "replay", text.data);
    rj_replay_free(&replay);
    rj_buffer_free(&text);
    return status;
}

/* A run's place is not stored, so `rank` and `best` say nothing here. */
static rj_status write_next_run(rj_db *db, void *context, rj_error *error)
{
    download *self = context;
    rj_run_filter filter = {.player = self->player.number, .before = self->last};
    rj_run_view view = {0};
    rj_gamejolt_form form = {0};
    self->more = rj_store_list_runs(db, &filter, &self->last, 1) == 1;
    if (!self->more || !rj_store_load_run(db, self->last, &view.run))
        return RJ_OK;
    rj_status status = rj_run_check_memory(&view.run, error);
    if (status == RJ_OK)
        status = rj_board_load(db, view.run.board, &view.board, error);
    if (status == RJ_OK) {
        rj_json_object(&self->out, NULL);
        rj_json_object(&self->out, "run");
        if (!self->for_admin && view.run.status == RJ_RUN_FAILED)
            rj_fail(&view.run.why, view.run.code, "%s", rj_api_public_detail(&view.run));
        rj_api_write_run(self->app, &self->out, &view, true);
        rj_json_end_object(&self->out);
        rj_store_load_gamejolt_form(db, self->last, &form);
        if (form.label[0])
            rj_json_text(&self->out, "gamejolt_score", form.label);
        status = write_replay(db, self, &view.run, error);
        rj_json_end_object(&self->out);
    }
    rj_run_free(&view.run);
    return status == RJ_NOT_FOUND ? RJ_OK : status; /* its board is being deleted */
}

/* ---- Tickets ---- */

static void write_seals(rj_db *db, const rj_ticket *ticket, rj_buffer *out)
{
    size_t capacity = (size_t)ticket->seal_count + 1;
    rj_seal *seals = calloc(capacity, sizeof *seals);
    size_t count = seals ? rj_store_load_seals(db, ticket->number, INT64_MAX, seals, capacity) : 0;
    out->failed |= !seals;
    rj_json_array(out, "seals");
    for (size_t i = 0; i < count; i++) {
        char hex[2 * sizeof seals->hash + 1];
        rj_json_object(out, NULL);
        rj_json_int(out, "frame", seals[i].frame);
        rj_json_text(out, "hash", sodium_bin2hex(hex, sizeof hex, seals[i].hash, seals[i].size));
        rj_json_time(out, "received_at", seals[i].received_at);
        rj_json_end_object(out);
    }
    rj_json_end_array(out);
    free(seals);
}

/* A ticket's id is a credential, and is left out as tokens are. */
static rj_status write_next_ticket(rj_db *db, void *context, rj_error *error)
{
    download *self = context;
    rj_ticket *ticket = &self->ticket;
    rj_board board = {0};
    self->more = rj_store_next_ticket(db, self->player.number, ticket);
    if (!self->more || !rj_store_load_ticket(db, ticket->number, ticket))
        return RJ_OK;
    rj_status status = rj_board_load(db, ticket->board, &board, error);
    if (status != RJ_OK)
        return status == RJ_NOT_FOUND ? RJ_OK : status;
    rj_json_object(&self->out, NULL);
    rj_json_text(&self->out, "board", board.id);
    rj_json_int(&self->out, "seed", (int64_t)ticket->seed);
    rj_json_time(&self->out, "issued_at", ticket->issued_at);
    rj_api_write_id(self->app, &self->out, "run", RJ_ID_RUN, ticket->spent_by);
    write_seals(db, ticket, &self->out);
    rj_json_end_object(&self->out);
    return RJ_OK;
}

/* ---- The smaller lists ---- */

static void write_address(rj_buffer *out, const char *key, rj_address address)
{
    char text[INET6_ADDRSTRLEN];
    uint64_t bytes[2] = {htobe64(address), 0};
    if (address >> 32 == UINT32_MAX)
        inet_ntop(AF_INET, (const uint8_t *)bytes + 4, text, sizeof text);
    else
        inet_ntop(AF_INET6, bytes, text, sizeof text);
    rj_json_text(out, key, address ? text : NULL);
}

static const char *shown_actor(const download *self, const char *actor)
{
    return self->for_admin || strcmp(actor, "server") == 0 ? actor : RJ_ADMIN_ACTOR;
}

static void write_field(download *self, const rj_record_field *field, rj_record_value value)
{
    rj_buffer *out = &self->out;
    const char *key = field->name;
    switch (field->type) {
    case RJ_RECORD_TEXT:
        rj_json_text(out, key, value.text[0] ? value.text : NULL);
        break;
    case RJ_RECORD_INT:
        rj_json_int(out, key, value.number);
        break;
    case RJ_RECORD_BOOL:
        rj_json_bool(out, key, value.number != 0);
        break;
    case RJ_RECORD_TIME:
        if (value.number != 0)
            rj_json_time(out, key, value.number);
        break;
    case RJ_RECORD_JSON:
        rj_json_raw(out, key, value.text);
        break;
    case RJ_RECORD_RUN:
        rj_api_write_id(self->app, out, key, RJ_ID_RUN, value.number);
        break;
    case RJ_RECORD_PLAYER:
        rj_api_write_id(self->app, out, key, RJ_ID_PLAYER, value.number);
        break;
    case RJ_RECORD_EVENT:
        rj_api_write_id(self->app, out, key, RJ_ID_EVENT, value.number);
        break;
    case RJ_RECORD_ACTOR:
        rj_json_text(out, key, shown_actor(self, value.text));
        break;
    case RJ_RECORD_ADDRESS:
        write_address(out, key, (rj_address)value.number);
        break;
    case RJ_RECORD_HOOK_EVENT:
        if ((uint64_t)value.number < RJ_HOOK_EVENT_COUNT)
            rj_json_text(out, key, rj_hook_events[value.number]);
        break;
    }
}

static bool write_record(const rj_record_value *values, void *context)
{
    download *self = context;
    rj_json_object(&self->out, NULL);
    for (size_t i = 0; self->records->fields[i].name; i++)
        write_field(self, &self->records->fields[i], values[i]);
    rj_json_end_object(&self->out);
    if (self->out.size >= PIECE)
        self->status = flush(self, 1, self->error);
    return self->status == RJ_OK;
}

static rj_status write_records(rj_db *db, void *context, rj_error *error)
{
    download *self = context;
    self->error = error;
    self->more = false;
    rj_store_each_record(db, self->records, self->player.number, write_record, self);
    return self->status;
}

/* ---- The routes ---- */

static rj_status reply_data(download *self, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    self->file = rj_file_open_unnamed(self->app->settings->data);
    if (self->file < 0)
        return rj_fail(error, RJ_STORAGE_UNAVAILABLE, "cannot make the file: %s", strerror(errno));
    rj_reply_file(reply, self->file);
    rj_reply_file_name(reply, "runjudge-player.json");
    rj_reply_header(reply, "Cache-Control", "no-store");

    rj_json_object(&self->out, NULL);
    rj_json_time(&self->out, "made_at", request->received_at);
    rj_status status = rj_store_read(self->app->store, write_account, self, error);
    if (status == RJ_OK)
        status = write_list(self, "runs", write_next_run, error);
    if (status == RJ_OK)
        status = write_list(self, "tickets", write_next_ticket, error);
    for (self->records = rj_player_records; status == RJ_OK && self->records->name; self->records++)
        status = write_list(self, self->records->name, write_records, error);
    rj_json_end_object(&self->out);
    if (status == RJ_OK)
        status = flush(self, 0, error);
    rj_buffer_free(&self->out);
    return status;
}

/* GET /v1/players/{player}/data */
rj_status rj_api_player_data(rj_app *app, const rj_request *request, rj_reply *reply)
{
    download self = {.app = app};
    rj_status status = rj_api_read_self(app, request, &self.player, &reply->error);
    /* The player's own number counts their uploads. */
    if (status == RJ_OK && app->settings->rate_limit > 0 &&
        rj_request_charge(request, -self.player.number, RJ_MAX_DOWNLOADS, reply) != RJ_OK)
        return rj_fail(&reply->error, RJ_RATE_LIMITED,
                       "a player's data can be downloaded %d times in a minute", RJ_MAX_DOWNLOADS);
    return status == RJ_OK ? reply_data(&self, request, reply) : status;
}

/* GET /v1/admin/players/{player}/data */
rj_status rj_api_admin_player_data(rj_app *app, const rj_request *request, rj_reply *reply)
{
    download self = {.app = app, .for_admin = true};
    int64_t number;
    rj_status status =
        rj_api_read_id(app, RJ_ID_PLAYER, request->params[0], &number, &reply->error);
    if (status == RJ_OK)
        status = rj_players_get(app->store, number, &self.player, &reply->error);
    return status == RJ_OK ? reply_data(&self, request, reply) : status;
}
