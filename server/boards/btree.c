/* A B+ tree in which a branch knows how many keys lie under each child.
 *
 * In a leaf, keys[] are the members. In a branch, keys[i] is the lowest key under child i, so no
 * node points to a key that has left. A full node is split on the way down, so a failed allocation
 * leaves nothing half done. Removal never allocates: a node is joined to a neighbour when the two
 * fit in one with room to spare, and dropped when it is empty. */
#include "server/boards/btree.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 64,
    JOIN_AT = WIDTH * 3 / 4,
    STRIDE = 8
};

typedef struct rj_btree_node node;

struct rj_btree_node {
    uint32_t used;
    bool leaf;
    const rj_btree_key *keys[WIDTH];
    struct {
        node *child;
        size_t size;
    } links[]; /* WIDTH of them in a branch, none in a leaf */
};

bool rj_btree_is_below(const rj_btree *tree, const rj_btree_key *left, const rj_btree_key *right)
{
    for (int i = tree->first_part; i < 3; i++)
        if (left->part[i] != right->part[i])
            return left->part[i] < right->part[i];
    return left->part[3] < right->part[3];
}

static void fetch(const node *in, uint32_t low, uint32_t high, uint32_t step)
{
    for (uint32_t i = low; i < high; i += step)
        __builtin_prefetch(in->keys[i]);
}

/* In a leaf, where `key` belongs. In a branch, the child under which it does. Keys lie all over
 * memory, so it searches every STRIDEth and then those between, and fetches each lot at once. */
static uint32_t find_slot(const rj_btree *tree, const node *in, const rj_btree_key *key)
{
    uint32_t low = in->leaf ? 0 : 1;
    for (uint32_t step = STRIDE; step > 0; step /= STRIDE) {
        uint32_t high = low + step * STRIDE < in->used ? low + step * STRIDE : in->used;
        fetch(in, low + step - 1, high, step);
        for (; low + step <= high; low += step) {
            const rj_btree_key *other = in->keys[low + step - 1];
            if (in->leaf ? !rj_btree_is_below(tree, other, key)
                         : rj_btree_is_below(tree, key, other))
                break;
        }
    }
    return in->leaf ? low : low - 1;
}

/* The child that holds `*position`, which becomes the position within that child. */
static uint32_t find_child(const node *branch, size_t *position)
{
    uint32_t slot = 0;
    while (*position >= branch->links[slot].size)
        *position -= branch->links[slot++].size;
    return slot;
}

static node *make_node(bool leaf)
{
    node *made = malloc(sizeof *made + (leaf ? 0 : WIDTH * sizeof made->links[0]));
    if (made) {
        made->used = 0;
        made->leaf = leaf;
    }
    return made;
}

/* Moves the slots of `from` that start at `first`, so that they are the last of `to` from `at`. */
static void move_tail(node *to, uint32_t at, const node *from, uint32_t first)
{
    uint32_t count = from->used - first;
    memmove(to->keys + at, from->keys + first, count * sizeof(rj_btree_key *));
    if (!to->leaf)
        memmove(to->links + at, from->links + first, count * sizeof to->links[0]);
    to->used = at + count;
}

static size_t size_of(const node *top)
{
    if (top->leaf)
        return top->used;
    size_t size = 0;
    for (uint32_t i = 0; i < top->used; i++)
        size += top->links[i].size;
    return size;
}

static bool split_child(node *branch, uint32_t slot, uint32_t kept)
{
    node *left = branch->links[slot].child, *right = make_node(left->leaf);
    if (!right)
        return false;
    move_tail(right, 0, left, kept);
    left->used = kept;

    move_tail(branch, slot + 2, branch, slot + 1);
    branch->keys[slot + 1] = right->keys[0];
    branch->links[slot + 1].child = right;
    branch->links[slot + 1].size = size_of(right);
    branch->links[slot].size -= branch->links[slot + 1].size;
    return true;
}

/* `top` is not full. `highest` says that the key is above all others: those that come so, as new
 * players do, need no search, and leave full nodes behind them and not half-full ones. */
static bool add_under(const rj_btree *tree, node *top, const rj_btree_key *key, bool highest)
{
    uint32_t slot = highest ? top->used - !top->leaf : find_slot(tree, top, key);
    if (top->leaf) {
        move_tail(top, slot + 1, top, slot);
        top->keys[slot] = key;
        return true;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): find_slot gives a slot in use */
    if (top->links[slot].child->used == WIDTH) {
        if (!split_child(top, slot, highest ? WIDTH - 1 : WIDTH / 2))
            return false;
        slot += highest || !rj_btree_is_below(tree, key, top->keys[slot + 1]);
    }
    if (!add_under(tree, top->links[slot].child, key, highest))
        return false;
    top->keys[slot] = top->links[slot].child->keys[0];
    top->links[slot].size++;
    return true;
}

/* Puts a branch above the root, so that the root can be split like any other child. */
static bool raise_root(rj_btree *tree)
{
    node *root = make_node(false);
    if (!root)
        return false;
    root->used = 1;
    root->keys[0] = tree->root->keys[0];
    root->links[0].child = tree->root;
    root->links[0].size = tree->size;
    tree->root = root;
    return true;
}

static bool add(rj_btree *tree, const rj_btree_key *key, bool highest)
{
    if (!tree->root)
        tree->root = make_node(true);
    if (!tree->root || (tree->root->used == WIDTH && !raise_root(tree)) ||
        !add_under(tree, tree->root, key, highest))
        return false;
    tree->size++;
    return true;
}

bool rj_btree_add(rj_btree *tree, const rj_btree_key *key)
{
    const node *last = tree->root;
    while (last && !last->leaf)
        last = last->links[last->used - 1].child;
    return add(tree, key, !last || rj_btree_is_below(tree, last->keys[last->used - 1], key));
}

/* With its first part at hand, sorting seldom has to fetch the key. */
typedef struct {
    int64_t first;
    const rj_btree_key *key;
} sortable;

static int compare(const void *left, const void *right, void *tree)
{
    const sortable *a = left, *b = right;
    return (a->first != b->first ? a->first < b->first : rj_btree_is_below(tree, a->key, b->key))
               ? -1
               : 1;
}

bool rj_btree_add_all(rj_btree *tree, const rj_btree *from)
{
    size_t count = from->size, added = 0;
    sortable *sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted)
        return false;
    for (size_t i = 0, in_a_row; i < count;)
        for (const rj_btree_key *const *key = rj_btree_at(from, i, &in_a_row); in_a_row > 0;
             in_a_row--, key++)
            sorted[i++] = (sortable){(*key)->part[tree->first_part], *key};
    qsort_r(sorted, count, sizeof *sorted, compare, tree);
    while (added < count && add(tree, sorted[added].key, true))
        added++;
    free(sorted);
    return added == count;
}

static void drop_child(node *branch, uint32_t slot)
{
    free(branch->links[slot].child);
    move_tail(branch, slot, branch, slot + 1);
}

/* Joins the child at `slot` and the next, if they are small enough. */
static bool join_children(node *branch, uint32_t slot)
{
    node *left = branch->links[slot].child, *right = branch->links[slot + 1].child;
    if (left->used + right->used > JOIN_AT)
        return false;
    move_tail(left, left->used, right, 0);
    branch->links[slot].size += branch->links[slot + 1].size;
    drop_child(branch, slot + 1);
    return true;
}

static void remove_under(node *top, size_t position)
{
    if (top->leaf) {
        move_tail(top, (uint32_t)position, top, (uint32_t)position + 1);
        return;
    }
    uint32_t slot = find_child(top, &position);
    remove_under(top->links[slot].child, position);
    if (--top->links[slot].size == 0) {
        drop_child(top, slot);
        return;
    }
    top->keys[slot] = top->links[slot].child->keys[0];
    if (!(slot > 0 && join_children(top, slot - 1)) && slot + 1 < top->used)
        join_children(top, slot);
}

void rj_btree_remove(rj_btree *tree, size_t position)
{
    remove_under(tree->root, position);
    if (--tree->size == 0)
        rj_btree_free(tree);
    while (tree->root && !tree->root->leaf && tree->root->used == 1) {
        node *root = tree->root;
        tree->root = root->links[0].child;
        free(root);
    }
}

size_t rj_btree_position(const rj_btree *tree, const rj_btree_key *key)
{
    size_t position = 0;
    for (const node *at = tree->root; at;) {
        uint32_t slot = find_slot(tree, at, key);
        if (at->leaf)
            return position + slot;
        for (uint32_t i = 0; i < slot; i++)
            position += at->links[i].size;
        at = at->links[slot].child;
    }
    return position;
}

const rj_btree_key *const *rj_btree_at(const rj_btree *tree, size_t position, size_t *following)
{
    const node *at = tree->root;
    while (!at->leaf)
        at = at->links[find_child(at, &position)].child;
    if (following)
        *following = at->used - position;
    return &at->keys[position];
}

static void free_under(node *top)
{
    for (uint32_t i = 0; !top->leaf && i < top->used; i++)
        free_under(top->links[i].child);
    free(top);
}

void rj_btree_free(rj_btree *tree)
{
    if (tree->root)
        free_under(tree->root);
    *tree = (rj_btree){.first_part = tree->first_part};
}
