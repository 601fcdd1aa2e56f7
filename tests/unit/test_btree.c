#include "server/boards/btree.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    KEYS = 20000 /* enough for three levels */
};

/* Rises with `n`, and every part decides somewhere. */
static const rj_btree_key *key_of(int64_t n)
{
    static rj_btree_key keys[KEYS];
    keys[n] = (rj_btree_key){{n / 1000 - 10, n / 100 % 10, n / 10 % 10, INT64_MAX - 9 + n % 10}};
    return &keys[n];
}

static uint32_t below(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 32) % bound;
}

/* A key that has left is spoiled, so that a node which still points to it leads astray. */
static void toggle(rj_btree *tree, bool *members, uint32_t n)
{
    static rj_btree_key held[KEYS];
    if (members[n])
        rj_btree_remove(tree, rj_btree_position(tree, key_of(n)));
    held[n] = members[n] ? (rj_btree_key){{0}} : *key_of(n);
    if (!members[n])
        assert_true(rj_btree_add(tree, &held[n]));
    members[n] = !members[n];
}

static void assert_holds(const rj_btree *tree, const bool *members)
{
    size_t position = 0;
    for (uint32_t n = 0; n < KEYS; n++) {
        const rj_btree_key *key = key_of(n);
        assert_int_equal(rj_btree_position(tree, key), position);
        if (members[n])
            assert_memory_equal(*rj_btree_at(tree, position++, NULL), key, sizeof *key);
    }
    assert_int_equal(tree->size, position);
}

/* Sweeps that fill it and drain it, so that nodes split, join and vanish on every level. */
static void agrees_with_an_array(void **state)
{
    static bool members[KEYS];
    rj_btree tree = {0};
    uint64_t seed = 1;
    (void)state;
    for (int round = 0; round < 24; round++) {
        bool filling = round % 4 < 2;
        uint32_t first = below(&seed, KEYS / 4), width = KEYS - first - below(&seed, KEYS / 4);
        for (uint32_t i = 0; i < 2 * width; i++) {
            uint32_t offsets[] = {below(&seed, width), i / 2, width - 1 - i / 2};
            uint32_t n = first + offsets[round % 3];
            if (members[n] != filling || below(&seed, 200) == 0)
                toggle(&tree, members, n);
        }
        assert_holds(&tree, members);
    }
    for (uint32_t n = 0; n < KEYS; n++)
        if (members[n])
            toggle(&tree, members, n);
    assert_null(tree.root);
}

static void rising_keys_fill_their_leaves(void **state)
{
    rj_btree tree = {0};
    size_t leaves = 0, following;
    (void)state;
    for (int n = 0; n < KEYS; n++) {
        const rj_btree_key *key = key_of(n);
        assert_true(rj_btree_add(&tree, key));
    }
    for (size_t position = 0; position < KEYS; position += following, leaves++) {
        const rj_btree_key *const *row = rj_btree_at(&tree, position, &following);
        assert_ptr_equal(row[following - 1], key_of((int64_t)(position + following - 1)));
    }
    assert_in_range(KEYS / leaves, 60, 64);
    rj_btree_free(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_an_array),
                                       cmocka_unit_test(rising_keys_fill_their_leaves)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
