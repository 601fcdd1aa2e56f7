/* What several calls need of their parameters. */
#include "server/api/gamejolt/call.h"

#include "server/formats/document.h"

#include <inttypes.h>

rj_status rj_gamejolt_read_int(rj_gamejolt_call *call, const char *key, int64_t min, int64_t max,
                               int64_t *value)
{
    const char *text = rj_gamejolt_parameter(&call->message, key);
    if (!text)
        return RJ_OK;
    json_t *json = json_string_nocheck(text);
    if (!json)
        return rj_fail_memory(&call->error);
    rj_status status = rj_value_int(json, key, min, max, value, &call->error);
    json_decref(json);
    return status;
}

rj_status rj_gamejolt_charge(rj_gamejolt_call *call, int64_t player)
{
    const rj_gamejolt_visit *visit = call->visit;
    int64_t limit = visit->app->settings->rate_limit;
    rj_status status = rj_request_charge_write(visit->request, visit->reply);
    if (status == RJ_OK && player != 0 && limit > 0)
        status = rj_request_charge(visit->request, player, limit, visit->reply);
    if (status != RJ_OK)
        call->error = visit->reply->error;
    return status;
}

rj_status rj_gamejolt_read_board(rj_gamejolt_call *call, rj_board *board)
{
    const rj_gamejolt_game *game = &call->visit->game;
    int64_t id = 0;
    rj_status status = rj_gamejolt_read_int(call, "table_id", 0, RJ_MAX_SAFE_INTEGER, &id);
    if (status != RJ_OK)
        return status;
    if (id == 0) /* which is how several clients leave it out */
        id = game->primary;
    for (size_t i = 0; i < game->table_count; i++)
        if (game->tables[i].id == id)
            return rj_boards_find(call->visit->app->boards, game->tables[i].board, board,
                                  &call->error);
    return rj_fail(&call->error, RJ_NOT_FOUND, "table_id: the game has no table %" PRId64, id);
}
