/* The game interface: the one header that a `library` game includes.
 *
 * The state is one block of plain data with no pointers. It is zeroed before rj_core_init, and a
 * snapshot is a copy of it. A core keeps nothing outside the state, and reads no clock or file. */
#ifndef RJ_CORE_H
#define RJ_CORE_H

#include <stddef.h>
#include <stdint.h>

#define RJ_CORE_ABI 1

/* What rj_core_step returns. */
enum {
    RJ_CORE_PLAYING = 0,
    RJ_CORE_WON = 1,
    RJ_CORE_LOST = 2,
    RJ_CORE_ILLEGAL = 3,
};

uint32_t rj_core_abi(void);
size_t rj_core_state_size(void);
/* `start` holds the manifest's start values, in its order. */
void rj_core_init(void *state, uint64_t seed, uint32_t players, const int64_t *start);
/* `lanes` holds, for each player in turn, the button word and then each axis. */
int32_t rj_core_step(void *state, const int32_t *lanes);
int64_t rj_core_score(const void *state);

/* Optional. */
uint64_t rj_core_hash(const void *state);
int64_t rj_core_stat(const void *state, uint32_t index);

/* ---- The scene: optional, for the viewer and for clips. See docs/scenes.md. ----
 *
 * Every member is 32 bits wide, so JavaScript reads these structs through one Int32Array. Places
 * are in whole pixels of the world, x to the right and y down. Colours are 0xRRGGBBAA. Text is
 * UTF-8 that stays valid until the next step. None of these calls may change the state. */

#define RJ_SCENE_SHAPES 8192 /* in one scene */
#define RJ_SCENE_SPRITES 256 /* in one game */
#define RJ_SPRITE_SIDE 128   /* pixels across and down one sprite */
#define RJ_OBJECT_FIELDS 8   /* numbers that describe one object */

enum {
    RJ_SHAPE_RECT,    /* filled, `w` by `h`, with its top left at x, y */
    RJ_SHAPE_OUTLINE, /* the outermost pixels of that rectangle */
    RJ_SHAPE_DISC,    /* filled, of radius `w` around x, y */
    RJ_SHAPE_RING,    /* the outermost pixels of that disc */
    RJ_SHAPE_LINE,    /* from x, y to x + w, y + h */
    RJ_SHAPE_SPRITE,  /* centred on x, y; magnified `w` times and `h` times, mirrored if negative */
};

/* The layers that a caller can ask for, as bits. */
enum {
    RJ_LAYER_PICTURE = 1,  /* what a player sees, without the HUD */
    RJ_LAYER_HITBOXES = 2, /* what can be hit */
    RJ_LAYER_QUERIES = 4,  /* the collision tests of the last step */
};

typedef struct {
    int32_t kind;
    int32_t x, y, w, h;
    uint32_t color; /* for a sprite: 0 for its own colours, else its silhouette in this one */
    int32_t sprite; /* the index for rj_core_sprite */
    int32_t object; /* the `id` of the object that it shows, or 0 */
} rj_shape;

typedef struct {
    int32_t width, height;    /* of the world */
    int32_t focus_x, focus_y; /* the point that a clip centres on */
    int32_t span;             /* about how many pixels of the world a clip shows across; 0: 128 */
    uint32_t background;
    uint32_t count;
    rj_shape shapes[RJ_SCENE_SHAPES]; /* from back to front */
} rj_scene;

typedef struct {
    int32_t id;   /* above 0 */
    int32_t type; /* the index for rj_core_object_type */
    int32_t fields[RJ_OBJECT_FIELDS];
} rj_object;

/* The caller zeroes everything in `scene` before `shapes`. */
void rj_core_scene(const void *state, uint32_t layers, rj_scene *scene);
/* A sprite as rows of ASCII, each ended by '\n', one character a pixel; NULL past the last. */
const char *rj_core_sprite(uint32_t index);
/* The colour of a character in a sprite; 0 is clear. */
uint32_t rj_core_color(uint32_t character);

/* Fills at most `capacity` objects for the outliner, and returns how many it filled. */
uint32_t rj_core_objects(const void *state, rj_object *objects, uint32_t capacity);
/* A type's name and then those of its fields, apart by spaces: "enemy x y health". */
const char *rj_core_object_type(uint32_t index);

/* What the last step did that belongs on a timeline, as "KIND: words"; else NULL. */
const char *rj_core_mark(const void *state);
/* What last killed a player, in a few words; else NULL. */
const char *rj_core_cause(const void *state);

static inline void rj_scene_add(rj_scene *scene, rj_shape shape)
{
    if (scene->count < RJ_SCENE_SHAPES)
        scene->shapes[scene->count++] = shape;
}

#endif
