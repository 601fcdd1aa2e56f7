/* All the cards of one player fall in one small set, so that forgetting a player is quick. A full
 * set gives up its oldest card. */
#include "server/boards/cards.h"

#include <stdlib.h>
#include <string.h>

enum {
    WAYS = 8,
    SETS = RJ_MAX_CARDS / WAYS
};

typedef struct {
    int64_t player, value;
    size_t size;
    char text[];
} card;

struct rj_card_set {
    int64_t touched; /* the last change that concerned one of its players */
    int64_t runs[WAYS];
    card *cards[WAYS];
    unsigned next;
};

static struct rj_card_set *set_of(const rj_cards *cards, int64_t player)
{
    return &cards->sets[((uint64_t)player * 0x9e3779b97f4a7c15U >> 32) % SETS];
}

static void drop(struct rj_card_set *set, unsigned way)
{
    free(set->cards[way]);
    set->cards[way] = NULL;
    set->runs[way] = 0;
}

static unsigned find_way(const struct rj_card_set *set, int64_t run)
{
    unsigned way = 0;
    while (way < WAYS && set->runs[way] != run)
        way++;
    return way;
}

bool rj_cards_get(const rj_cards *cards, const rj_best *best, rj_buffer *out)
{
    if (!cards->sets)
        return false;
    const struct rj_card_set *set = set_of(cards, best->player);
    unsigned way = find_way(set, best->run);
    if (way == WAYS || set->cards[way]->value != best->value)
        return false;
    rj_buffer_add(out, set->cards[way]->text, set->cards[way]->size);
    return true;
}

void rj_cards_put(rj_cards *cards, const rj_best *best, int64_t as_of, const char *text,
                  size_t size)
{
    if (!cards->sets)
        cards->sets = calloc(SETS, sizeof *cards->sets);
    if (!cards->sets)
        return;
    struct rj_card_set *set = set_of(cards, best->player);
    card *made =
        as_of < cards->cleared || as_of < set->touched ? NULL : malloc(sizeof *made + size);
    if (!made)
        return;
    *made = (card){best->player, best->value, size};
    memcpy(made->text, text, size);

    unsigned way = find_way(set, best->run);
    if (way == WAYS)
        way = find_way(set, 0);
    if (way == WAYS)
        way = set->next++ % WAYS;
    drop(set, way);
    set->runs[way] = best->run;
    set->cards[way] = made;
}

void rj_cards_forget(rj_cards *cards, int64_t player, int64_t change)
{
    if (!cards->sets) {
        cards->cleared = change;
        return;
    }
    struct rj_card_set *set = set_of(cards, player);
    set->touched = change;
    for (unsigned way = 0; way < WAYS; way++)
        if (set->cards[way] && set->cards[way]->player == player)
            drop(set, way);
}

void rj_cards_clear(rj_cards *cards, int64_t change)
{
    for (size_t i = 0; cards->sets && i < SETS; i++)
        for (unsigned way = 0; way < WAYS; way++)
            free(cards->sets[i].cards[way]);
    free(cards->sets);
    *cards = (rj_cards){.cleared = change};
}
