/* A sorted set that finds a key's position, and the key at a position, in logarithmic time. */
#ifndef RJ_BTREE_H
#define RJ_BTREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Compared part by part. */
typedef struct {
    int64_t part[4];
} rj_btree_key;

/* A zeroed tree is empty. It points to its keys, which must stay as they are while they are in it.
 */
typedef struct {
    struct rj_btree_node *root;
    size_t size;
    int first_part; /* those before it are not compared */
} rj_btree;

bool rj_btree_is_below(const rj_btree *tree, const rj_btree_key *left, const rj_btree_key *right);
/* `key` is not in the tree yet. False, with the same keys as before, when out of memory. */
bool rj_btree_add(rj_btree *tree, const rj_btree_key *key);
/* Fills an empty tree with the keys of `from`. False when out of memory. */
bool rj_btree_add_all(rj_btree *tree, const rj_btree *from);
/* `position` is below the tree's size. */
void rj_btree_remove(rj_btree *tree, size_t position);
/* How many keys are below `key`. */
size_t rj_btree_position(const rj_btree *tree, const rj_btree_key *key);
/* Points to the key at `position`, which is below the tree's size. `following`, unless NULL, gets
 * how many lie in a row from there, itself included. */
const rj_btree_key *const *rj_btree_at(const rj_btree *tree, size_t position, size_t *following);
/* Leaves it empty, and the keys alone. */
void rj_btree_free(rj_btree *tree);

#endif
