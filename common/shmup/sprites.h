#ifndef RJ_SHMUP_SPRITES_H
#define RJ_SHMUP_SPRITES_H

enum {
    SPRITE_SHIP,
    SPRITE_SHIP_TWO,
    SPRITE_FLAME,

    /* In the order of the enemies' kinds. */
    SPRITE_DART,
    SPRITE_WEAVER,
    SPRITE_RAIDER,
    SPRITE_GUNSHIP,
    SPRITE_SPINNER,
    SPRITE_MINE,
    SPRITE_CARRIER,
    SPRITE_FRIGATE,

    SPRITE_BOSS_ONE,
    SPRITE_BOSS_TWO,
    SPRITE_BOSS_THREE,

    /* In the order of the bullets' looks. */
    SPRITE_AIMED,
    SPRITE_FAN,
    SPRITE_SPIRAL,
    SPRITE_RING,
    SPRITE_HEAVY,

    /* In the order of the items. */
    SPRITE_GEM,
    SPRITE_POWER,
    SPRITE_BOMB,
    SPRITE_LIFE,

    SPRITE_PLANET,
    SPRITE_COUNT
};

#endif
