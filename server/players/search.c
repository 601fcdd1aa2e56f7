#include "server/players/search.h"

#include "common/base/text.h"
#include "server/base/clock.h"
#include "server/players/names.h"
#include "server/store/name_search.h"

#include <assert.h>
#include <string.h>

enum {
    MOST_EXACT = 5 /* an id, an external id, a guest, and a player for each key of a name */
};

typedef struct {
    char text[4 * RJ_MAX_NAME_BYTES + 1];
    int64_t number; /* the player whose id it is, or 0 */
    bool is_name;
    rj_player like;
    const rj_player_filter *page;
    void (*visit)(const rj_player *player, void *context);
    void *context;

    int64_t exact[MOST_EXACT];
    size_t exact_count;
} search;

/* `exact_count` for a player who is not among them. */
static size_t place_among_exact(const search *work, int64_t number)
{
    size_t place = 0;
    while (place < work->exact_count && work->exact[place] != number)
        place++;
    return place;
}

static void add_exact(const rj_player *player, void *context)
{
    search *work = context;
    if (work->exact_count < MOST_EXACT &&
        place_among_exact(work, player->number) == work->exact_count)
        work->exact[work->exact_count++] = player->number;
}

static void find_exact(rj_db *db, search *work)
{
    rj_player player;
    if (work->number && rj_store_load_heir(db, work->number, &player))
        add_exact(&player, work);
    if (rj_store_find_external_player(db, work->text, &player))
        add_exact(&player, work);
    if (work->is_name)
        rj_store_each_player(db, &(rj_player_filter){.like = &work->like, .limit = MOST_EXACT},
                             add_exact, work);
}

static rj_status find(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    search *work = context;
    int64_t before = work->page->before, found[RJ_MAX_LIST + 1 + 2 * MOST_EXACT];
    size_t limit = (size_t)work->page->limit, count = 0;
    find_exact(db, work);

    size_t last_shown = place_among_exact(work, before);
    if (before == 0 || last_shown < work->exact_count) {
        for (size_t i = before ? last_shown + 1 : 0; i < work->exact_count; i++)
            found[count++] = work->exact[i];
        before = INT64_MAX;
    }
    size_t first_partial = count;
    if (work->is_name && work->like.skeleton[0])
        count += rj_store_find_name_part(db, work->like.skeleton, before, found + count,
                                         limit + work->exact_count);

    rj_player player;
    for (size_t i = 0, shown = 0; i < count && shown < limit; i++) {
        bool repeated = i >= first_partial && place_among_exact(work, found[i]) < work->exact_count;
        if (!repeated && rj_player_load(db, found[i], &player)) {
            work->visit(&player, work->context);
            shown++;
        }
    }
    return RJ_OK;
}

static rj_status look_at_index(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    bool *behind = context;
    *behind = rj_store_names_await_index(db);
    return RJ_OK;
}

static rj_status extend_index(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    bool *behind = context;
    do
        *behind = rj_store_index_names(db);
    while (*behind && rj_db_time_left(db));
    return RJ_OK;
}

/* What is not done now, for want of time or of a disk, is left to the next search. */
static void update_index(rj_store *store)
{
    rj_error error;
    bool behind = false;
    int64_t deadline = rj_clock_ticks() + RJ_MAX_NAME_INDEXING_MS;
    rj_status status = rj_store_read(store, look_at_index, &behind, &error);
    while (status == RJ_OK && behind && rj_clock_ticks() < deadline)
        status = rj_store_write(store, extend_index, &behind, &error);
}

rj_status rj_players_search_text(rj_store *store, const char *text, const rj_player_filter *page,
                                 void (*visit)(const rj_player *player, void *context),
                                 void *context, rj_error *error)
{
    assert(page->limit <= RJ_MAX_LIST + 1);
    search work = {.page = page, .visit = visit, .context = context};
    if (!rj_text_is_valid(text, strlen(text)))
        return rj_fail(error, RJ_INVALID_REQUEST, "search: is not UTF-8");
    if (!rj_text_copy(work.text, sizeof work.text, text))
        return rj_fail(error, RJ_INVALID_REQUEST, "search: is longer than any name or id");
    rj_text_trim(work.text);
    work.number = rj_id_read(rj_store_secret(store), RJ_ID_PLAYER, work.text);

    /* Text that cannot be a name may still be an external id. */
    rj_status status = rj_name_read(work.text, "search", RJ_MAX_NAME_BYTES, &work.like, error);
    if (status != RJ_OK && status != RJ_INVALID_REQUEST)
        return status;
    work.is_name = status == RJ_OK && !work.number;
    if (work.is_name)
        update_index(store);
    return rj_store_read(store, find, &work, error);
}
