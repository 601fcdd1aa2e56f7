/* A bounded cache of entries as JSON, without their ranks, which change. It has no lock. */
#ifndef RJ_CARDS_H
#define RJ_CARDS_H

#include "server/store/bests.h"

/* A zeroed one is empty. */
typedef struct {
    struct rj_card_set *sets;
    int64_t cleared; /* the change at which it was last emptied */
} rj_cards;

/* Appends the card of that run to `out`, if there is one. */
bool rj_cards_get(const rj_cards *cards, const rj_best *best, rj_buffer *out);
/* Keeps a card that was read as of change `as_of`, unless something has outdated it since. */
void rj_cards_put(rj_cards *cards, const rj_best *best, int64_t as_of, const char *text,
                  size_t size);
/* Change number `change` touched this player, or one of their runs. */
void rj_cards_forget(rj_cards *cards, int64_t player, int64_t change);
void rj_cards_clear(rj_cards *cards, int64_t change);

#endif
