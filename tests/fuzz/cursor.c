/* Cursors and ids: only what was written with the secret is read, and it reads back whole. */
#include "tests/fuzz/fuzz.h"

#include "server/boards/cursor.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const rj_secret secret = {{1}};
    rj_cursor cursor = {0}, back = {0};
    char *text = fuzz_text(data, size);
    if (rj_cursor_read(&secret, 1, text, &back))
        CHECK(strcmp(rj_cursor_write(&secret, 1, &back).text, text) == 0);
    int64_t number = rj_id_read(&secret, RJ_ID_RUN, text);
    CHECK(number == 0 || strcasecmp(rj_id_write(&secret, RJ_ID_RUN, number).text, text) == 0);
    free(text);

    memcpy(&cursor.period, data, size < sizeof cursor.period ? size : sizeof cursor.period);
    cursor.backwards = size % 2;
    rj_cursor_text written = rj_cursor_write(&secret, 1, &cursor);
    CHECK(!rj_cursor_read(&secret, 2, written.text, &back));
    CHECK(rj_cursor_read(&secret, 1, written.text, &back));
    CHECK(back.period == cursor.period && back.backwards == cursor.backwards);
    return 0;
}
