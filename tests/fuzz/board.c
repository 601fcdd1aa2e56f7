/* A board's settings, as an admin sends them. */
#include "tests/fuzz/fuzz.h"

#include "server/boards/settings.h"
#include "server/formats/document.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *settings;
    rj_board board;
    rj_error error;
    if (rj_document_read_json((const char *)data, size, 32, &settings, &error) == RJ_OK &&
        rj_board_parse(settings, "b", &board, &error) == RJ_OK) {
        int64_t now = INT64_C(1800000000000), period = rj_period_at(&board, now);
        CHECK(rj_period_end(&board, period) > now);
        CHECK(board.version_count <= RJ_MAX_BOARD_VERSIONS);
    }
    json_decref(settings);
    return 0;
}
