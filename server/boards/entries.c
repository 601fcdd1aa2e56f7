/* Memory knows who stands where. What else an entry shows is on its card, which comes from a cache
 * or else from the database. The database may be a moment ahead, and no longer list a run that
 * memory does: then memory catches up and the page is made again. */
#include "server/boards/entries.h"

#include "server/base/json_writer.h"
#include "server/boards/memory.h"

#include <stdlib.h>

enum {
    ATTEMPTS = 8
};

typedef struct {
    size_t start, size; /* in `texts`; size 0 while the card is missing */
    bool fresh;         /* from the database */
} span;

/* The cards of one page. */
typedef struct {
    const rj_secret *secret;
    const rj_slice *slice;
    span *spans;
    rj_buffer texts;
    size_t missing, at;
    int64_t as_of;
} hand;

/* With the lock held. */
static bool take_slice(const rj_ladder *ladder, const rj_selection *selection, rj_entries *entries)
{
    if (!entries->slice.places)
        entries->slice.places = malloc((selection->limit + 1) * sizeof(rj_place));
    entries->total = ladder->ranks.by_rank.size;
    entries->stamp = ladder->stamp;
    return entries->slice.places && rj_ranks_select(&ladder->ranks, selection, &entries->slice);
}

/* With the lock held. */
static bool take_cards(const rj_boards *boards, hand *cards)
{
    free(cards->spans);
    cards->spans = malloc((cards->slice->count + 1) * sizeof(span));
    cards->missing = 0;
    rj_buffer_clear(&cards->texts);
    for (size_t i = 0; cards->spans && i < cards->slice->count; i++) {
        size_t start = cards->texts.size;
        cards->missing +=
            !rj_cards_get(&boards->cards, &cards->slice->places[i].best, &cards->texts);
        cards->spans[i] = (span){start, cards->texts.size - start, false};
    }
    return cards->spans && !cards->texts.failed;
}

/* A card is an entry's members after `rank`, from the comma to the closing brace. */
static void write_card(const rj_listed_run *run, void *context)
{
    hand *cards = context;
    const rj_best *best = &cards->slice->places[cards->at].best;
    rj_buffer *out = &cards->texts;
    if (run->value != best->value)
        return;
    size_t start = out->size;
    rj_buffer_add_text(out, ",\"value\":");
    rj_buffer_add_int(out, run->value);
    rj_json_int(out, "score", run->score);
    rj_json_int(out, "frames", run->frames);
    rj_json_text(out, "outcome", run->outcome);
    rj_json_text(out, "run", rj_id_write(cards->secret, RJ_ID_RUN, best->run).text);
    rj_json_object(out, "player");
    rj_json_text(out, "id", rj_id_write(cards->secret, RJ_ID_PLAYER, best->player).text);
    rj_json_text(out, "name", run->name);
    rj_json_bool(out, "guest", run->guest);
    rj_json_end_object(out);
    rj_json_text(out, "version", run->version);
    rj_json_raw(out, "stats", run->stats[0] ? run->stats : "{}");
    rj_json_time(out, "submitted_at", run->submitted_at);
    rj_json_end_object(out);
    cards->spans[cards->at] = (span){start, out->size - start, true};
    cards->missing--;
}

static rj_status read_cards(rj_db *db, void *context, rj_error *error)
{
    hand *cards = context;
    cards->as_of = rj_store_last_change(db);
    for (cards->at = 0; cards->at < cards->slice->count; cards->at++)
        if (cards->spans[cards->at].size == 0)
            rj_store_visit_listed(db, cards->slice->places[cards->at].best.run, write_card, cards);
    return rj_buffer_status(&cards->texts, error);
}

static rj_status fetch_cards(rj_boards *boards, hand *cards, rj_error *error)
{
    rj_status status = rj_store_read(boards->store, read_cards, cards, error);
    pthread_mutex_lock(&boards->lock);
    for (size_t i = 0; status == RJ_OK && i < cards->slice->count; i++)
        if (cards->spans[i].fresh)
            rj_cards_put(&boards->cards, &cards->slice->places[i].best, cards->as_of,
                         cards->texts.data + cards->spans[i].start, cards->spans[i].size);
    pthread_mutex_unlock(&boards->lock);
    return status;
}

static void write_entries(const hand *cards, rj_buffer *out)
{
    rj_buffer_add_byte(out, '[');
    for (size_t i = 0; i < cards->slice->count; i++) {
        if (cards->spans[i].size == 0)
            continue;
        rj_json_raw(out, NULL, "{\"rank\":");
        rj_buffer_add_int(out, cards->slice->places[i].rank);
        rj_buffer_add(out, cards->texts.data + cards->spans[i].start, cards->spans[i].size);
    }
    rj_buffer_add_byte(out, ']');
}

static void free_hand(hand *cards)
{
    free(cards->spans);
    rj_buffer_free(&cards->texts);
}

/* `cards` may be NULL. */
static rj_status take_page(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                           rj_entries *entries, hand *cards, rj_error *error)
{
    rj_ladder *ladder;
    pthread_mutex_lock(&boards->lock);
    rj_status status = rj_ladders_get(boards, board, selection->period, &ladder, error);
    if (status == RJ_OK &&
        (!take_slice(ladder, selection, entries) || (cards && !take_cards(boards, cards))))
        status = rj_fail_memory(error);
    pthread_mutex_unlock(&boards->lock);
    return status;
}

rj_status rj_entries_select(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                            rj_entries *entries, rj_error *error)
{
    return take_page(boards, board, selection, entries, NULL, error);
}

rj_status rj_entries_list(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                          rj_entries *entries, rj_error *error)
{
    hand cards = {.secret = rj_store_secret(boards->store), .slice = &entries->slice};
    rj_status status = RJ_OK;
    for (int attempt = 0; status == RJ_OK && attempt < ATTEMPTS; attempt++) {
        if (attempt > 0)
            status = rj_boards_catch_up(boards, error);
        if (status == RJ_OK)
            status = take_page(boards, board, selection, entries, &cards, error);
        if (status == RJ_OK && cards.missing > 0)
            status = fetch_cards(boards, &cards, error);
        if (cards.missing == 0)
            break;
    }
    if (status == RJ_OK) {
        /* Entries that keep vanishing are left out, and such a page is not to be kept. */
        if (cards.missing > 0)
            entries->stamp = 0;
        write_entries(&cards, &entries->json);
        status = rj_buffer_status(&entries->json, error);
    }
    free_hand(&cards);
    return status;
}

bool rj_entries_peek(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                     rj_entries *entries)
{
    hand cards = {.slice = &entries->slice};
    pthread_mutex_lock(&boards->lock);
    const rj_ladder *ladder = rj_ladders_peek(boards, board->number, selection->period);
    bool whole = ladder && take_slice(ladder, selection, entries) && take_cards(boards, &cards) &&
                 cards.missing == 0;
    pthread_mutex_unlock(&boards->lock);
    if (whole)
        write_entries(&cards, &entries->json);
    free_hand(&cards);
    return whole && !entries->json.failed;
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
