#include "server/runs/tickets.h"

#include "server/api/api.h"
#include "server/base/json_writer.h"
#include "server/formats/document.h"

#include <sodium.h>
#include <string.h>

/* POST /v1/boards/{board}/tickets */
rj_status rj_api_issue_ticket(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    rj_buffer *out = &reply->body;
    json_t *document = NULL;
    rj_board board;
    rj_player player = {0};
    rj_guest_proof proof;
    rj_ticket ticket;
    int64_t expires_at;

    rj_status status = rj_request_document(request, &document, error);
    if (status == RJ_OK)
        status = rj_boards_find(app->boards, request->params[0], &board, error);
    if (status == RJ_OK)
        status = rj_api_read_poster(app, request, document, &player, &proof, reply);
    if (status == RJ_OK)
        status = rj_tickets_issue(app->runs, &board, &player, request->received_at, &ticket,
                                  &expires_at, error);
    if (status == RJ_OK) {
        reply->status = 201;
        rj_json_object(out, NULL);
        rj_api_write_id(app, out, "id", RJ_ID_TICKET, ticket.number);
        rj_json_int(out, "seed", (int64_t)ticket.seed);
        rj_json_int(out, "seal_every", ticket.seal_every);
        rj_json_text(out, "period", rj_period_name(&board, ticket.period).text);
        rj_json_time(out, "expires_at", expires_at);
        rj_json_array(out, "versions");
        for (uint32_t i = 0; i < board.version_count; i++)
            rj_json_text(out, NULL, board.versions[i]);
        rj_json_end_array(out);
        if (proof.text[0])
            rj_json_text(out, "proof", proof.text);
        rj_json_end_object(out);
    }
    json_decref(document);
    return status;
}

static rj_status read_seal(const json_t *document, rj_seal *seal, rj_error *error)
{
    char hex[256] = "";
    seal->frame = -1;
    rj_status status = rj_field_int(document, "frame", 0, RJ_MAX_FRAMES, &seal->frame, error);
    if (status == RJ_OK)
        status = rj_field_text(document, "hash", hex, sizeof hex, error);
    if (status != RJ_OK)
        return status;
    if (seal->frame < 0)
        return rj_fail(error, RJ_INVALID_REQUEST, "frame: give the number of frames sealed");
    if (sodium_hex2bin(seal->hash, sizeof seal->hash, hex, strlen(hex), NULL, &seal->size, NULL) ||
        (seal->size != RJ_SHA1_SIZE && seal->size != RJ_SHA256_SIZE))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "hash: give a SHA-256 or a SHA-1, as 64 or 40 hex digits");
    return RJ_OK;
}

/* POST /v1/tickets/{ticket}/seals */
rj_status rj_api_seal(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    json_t *document = NULL;
    rj_seal seal = {.received_at = request->received_at};
    int64_t ticket;
    bool repeated = false;

    rj_status status = rj_api_read_id(app, RJ_ID_TICKET, request->params[0], &ticket, error);
    if (status == RJ_OK && app->settings->rate_limit > 0)
        status = rj_request_charge(request, ticket, RJ_SEALS_A_MINUTE, reply);
    if (status == RJ_OK)
        status = rj_request_document(request, &document, error);
    if (status == RJ_OK)
        status = read_seal(document, &seal, error);
    if (status == RJ_OK)
        status = rj_tickets_seal(app->runs, ticket, &seal, &repeated, error);
    if (status == RJ_OK) {
        reply->status = repeated ? 200 : 201;
        rj_json_object(&reply->body, NULL);
        rj_json_int(&reply->body, "frame", seal.frame);
        rj_json_time(&reply->body, "received_at", seal.received_at);
        rj_json_end_object(&reply->body);
    }
    json_decref(document);
    return status;
}
