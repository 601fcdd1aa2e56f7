/* Two trees hold the same four numbers for each player. `by_rank` sorts them as value, tiebreak,
 * run, player, with the metrics turned so that lower is better; of equal runs the one received
 * first has the lower number. `by_player` has the player in front, to find that key. */
#include "server/boards/ranks.h"

enum {
    LOAD_BYTES = 4000000 /* sorted at a time: several keys for each leaf of a million */
};

/* Its own inverse. */
static int64_t turn(int64_t metric, bool ascending)
{
    return ascending ? metric : ~metric;
}

static rj_btree_key rank_key(const rj_ranks *ranks, const rj_best *best)
{
    return (rj_btree_key){{turn(best->value, ranks->ranking.ascending),
                           turn(best->tiebreak, ranks->ranking.tiebreak_ascending), best->run,
                           best->player}};
}

static rj_best best_of(const rj_ranks *ranks, const rj_btree_key *key)
{
    return (rj_best){.period = ranks->period,
                     .value = turn(key->part[0], ranks->ranking.ascending),
                     .tiebreak = turn(key->part[1], ranks->ranking.tiebreak_ascending),
                     .run = key->part[2],
                     .player = key->part[3]};
}

static rj_btree_key gap_key(const rj_ranks *ranks, const rj_gap *gap)
{
    rj_best best = {
        .value = gap->value, .tiebreak = gap->tiebreak, .run = gap->run, .player = INT64_MIN};
    return rank_key(ranks, &best);
}

/* Gives a player's key in `by_rank` and their position in `by_player`. */
static bool find_key(const rj_ranks *ranks, int64_t player, rj_btree_key *key, size_t *position)
{
    rj_btree_key first = {{player, INT64_MIN, INT64_MIN, INT64_MIN}};
    *position = rj_btree_position(&ranks->by_player, &first);
    if (*position == ranks->by_player.size)
        return false;
    const int64_t *found = rj_btree_at(&ranks->by_player, *position, NULL)->part;
    *key = (rj_btree_key){{found[1], found[2], found[3], found[0]}};
    return found[0] == player;
}

static bool add_player(rj_ranks *ranks, const rj_btree_key *key)
{
    rj_btree_key player_first = {{key->part[3], key->part[0], key->part[1], key->part[2]}};
    return rj_btree_add(&ranks->by_player, &player_first);
}

static bool flush_loading(rj_ranks *ranks)
{
    rj_buffer *keys = &ranks->loading;
    bool added = !keys->failed && rj_btree_add_all(&ranks->by_rank, (rj_btree_key *)keys->data,
                                                   keys->size / sizeof(rj_btree_key));
    rj_buffer_clear(keys);
    return added;
}

bool rj_ranks_load(rj_ranks *ranks, const rj_best *best)
{
    rj_btree_key key = rank_key(ranks, best);
    rj_buffer_add(&ranks->loading, &key, sizeof key);
    return add_player(ranks, &key) && (ranks->loading.size < LOAD_BYTES || flush_loading(ranks));
}

bool rj_ranks_end_loading(rj_ranks *ranks)
{
    bool added = flush_loading(ranks);
    rj_buffer_free(&ranks->loading);
    return added;
}

bool rj_ranks_set(rj_ranks *ranks, const rj_best *best)
{
    rj_btree_key old;
    size_t position;
    if (find_key(ranks, best->player, &old, &position)) {
        rj_btree_remove(&ranks->by_player, position);
        rj_btree_remove(&ranks->by_rank, rj_btree_position(&ranks->by_rank, &old));
    }
    rj_btree_key key = rank_key(ranks, best);
    return best->run == 0 || (add_player(ranks, &key) && rj_btree_add(&ranks->by_rank, &key));
}

void rj_ranks_free(rj_ranks *ranks)
{
    rj_btree_free(&ranks->by_rank);
    rj_btree_free(&ranks->by_player);
    rj_buffer_free(&ranks->loading);
}

rj_place rj_ranks_find(const rj_ranks *ranks, int64_t player)
{
    rj_btree_key key;
    size_t position;
    if (!find_key(ranks, player, &key, &position))
        return (rj_place){0};
    return (rj_place){(int64_t)rj_btree_position(&ranks->by_rank, &key) + 1, best_of(ranks, &key)};
}

size_t rj_ranks_count_before(const rj_ranks *ranks, const rj_gap *gap)
{
    rj_btree_key key = gap_key(ranks, gap);
    return rj_btree_position(&ranks->by_rank, &key);
}

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* Sets the slice's `above`, `count` and `below`, as positions in `list`. */
static void place_window(const rj_ranks *ranks, const rj_btree *list, const rj_selection *selection,
                         rj_slice *slice)
{
    size_t limit = smaller(selection->limit, list->size), first = 0, end = list->size, position;
    rj_btree_key key = gap_key(ranks, &selection->gap);
    switch (selection->window) {
    case RJ_FROM_TOP:
        break;
    case RJ_FROM_GAP:
        first = rj_btree_position(list, &key);
        break;
    case RJ_UP_TO_GAP:
        end = rj_btree_position(list, &key);
        first = end - smaller(end, limit);
        break;
    case RJ_AROUND:
        if (!find_key(ranks, selection->around, &key, &position)) {
            slice->above = slice->count = slice->below = 0;
            return;
        }
        position = rj_btree_position(list, &key);
        first = smaller(position - smaller(position, limit / 2), list->size - limit);
        break;
    }
    slice->above = first;
    slice->count = smaller(limit, end - first);
    slice->below = list->size - first - slice->count;
}

static void fill_slice(const rj_ranks *ranks, const rj_btree *list, const rj_selection *selection,
                       rj_slice *slice)
{
    place_window(ranks, list, selection, slice);
    const rj_btree_key *key = NULL;
    for (size_t i = 0, in_a_row = 0; i < slice->count; i++, key++, in_a_row--) {
        size_t position = slice->above + i;
        if (in_a_row == 0)
            key = rj_btree_at(list, position, &in_a_row);
        if (list != &ranks->by_rank)
            position = rj_btree_position(&ranks->by_rank, key);
        slice->places[i] = (rj_place){(int64_t)position + 1, best_of(ranks, key)};
    }
}

static bool add_friend(const rj_ranks *ranks, int64_t player, rj_btree *friends)
{
    rj_btree_key key;
    size_t position;
    if (!find_key(ranks, player, &key, &position))
        return true;
    position = rj_btree_position(friends, &key);
    bool named_twice =
        position < friends->size && rj_btree_at(friends, position, NULL)->part[3] == player;
    return named_twice || rj_btree_add(friends, &key);
}

bool rj_ranks_select(const rj_ranks *ranks, const rj_selection *selection, rj_slice *slice)
{
    rj_btree friends = {0};
    bool whole = true;
    for (size_t i = 0; selection->players && whole && i < selection->player_count; i++)
        whole = add_friend(ranks, selection->players[i], &friends);
    if (whole)
        fill_slice(ranks, selection->players ? &friends : &ranks->by_rank, selection, slice);
    rj_btree_free(&friends);
    return whole;
}

rj_gap rj_gap_before_value(const rj_ranking *ranking, int64_t value)
{
    return (rj_gap){value, turn(INT64_MIN, ranking->tiebreak_ascending), INT64_MIN};
}

rj_gap rj_gap_after_value(const rj_ranking *ranking, int64_t value)
{
    return (rj_gap){value, turn(INT64_MAX, ranking->tiebreak_ascending), INT64_MAX};
}
