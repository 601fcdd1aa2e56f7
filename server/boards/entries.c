#include "server/boards/entries.h"

#include "server/boards/memory.h"

#include <stdlib.h>

/* With the lock held. */
static bool take_slice(const rj_ladder *ladder, const rj_selection *selection, rj_entries *entries)
{
    if (!entries->slice.places)
        entries->slice.places = malloc((selection->limit + 1) * sizeof(rj_place));
    entries->total = ladder->ranks.by_rank.size;
    entries->stamp = ladder->stamp;
    return entries->slice.places && rj_ranks_select(&ladder->ranks, selection, &entries->slice);
}

/* With the lock still held, as the cards are the ladder's. */
static bool write_slice(rj_boards *boards, const rj_ladder *ladder, rj_entries *entries)
{
    enum {
        USUAL_ENTRY = 400 /* bytes, so that the buffer seldom has to move */
    };
    const rj_secret *secret = rj_store_secret(boards->store);
    rj_buffer *out = &entries->json;
    rj_buffer_reserve(out, entries->slice.count * USUAL_ENTRY);
    rj_buffer_add_byte(out, '[');
    for (size_t i = 0; i < entries->slice.count; i++) {
        const rj_place *place = &entries->slice.places[i];
        if (i > 0)
            rj_buffer_add_byte(out, ',');
        rj_cards_write(&ladder->ranks.cards, secret, place->rank, &place->best, place->card, out);
    }
    rj_buffer_add_byte(out, ']');
    return !out->failed;
}

static rj_status take_page(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                           bool with_json, rj_entries *entries, rj_error *error)
{
    rj_ladder *ladder;
    pthread_mutex_lock(&boards->lock);
    rj_status status = rj_ladders_get(boards, board, selection->period, &ladder, error);
    if (status == RJ_OK && (!take_slice(ladder, selection, entries) ||
                            (with_json && !write_slice(boards, ladder, entries))))
        status = rj_fail_memory(error);
    pthread_mutex_unlock(&boards->lock);
    return status;
}

rj_status rj_entries_select(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                            rj_entries *entries, rj_error *error)
{
    return take_page(boards, board, selection, false, entries, error);
}

rj_status rj_entries_list(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                          rj_entries *entries, rj_error *error)
{
    return take_page(boards, board, selection, true, entries, error);
}

bool rj_entries_peek(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                     rj_entries *entries)
{
    pthread_mutex_lock(&boards->lock);
    const rj_ladder *ladder = rj_ladders_peek(boards, board->number, selection->period);
    bool whole =
        ladder && take_slice(ladder, selection, entries) && write_slice(boards, ladder, entries);
    pthread_mutex_unlock(&boards->lock);
    return whole;
}

void rj_entries_free(rj_entries *entries)
{
    free(entries->slice.places);
    rj_buffer_free(&entries->json);
    *entries = (rj_entries){0};
}

uint64_t rj_entries_stamp(rj_boards *boards, const rj_board *board, int64_t period)
{
    pthread_mutex_lock(&boards->lock);
    const rj_ladder *ladder = rj_ladders_peek(boards, board->number, period);
    uint64_t stamp = ladder ? ladder->stamp : 0;
    pthread_mutex_unlock(&boards->lock);
    return stamp;
}
