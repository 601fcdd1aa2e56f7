/* The design of the game as data: bullet patterns, enemies, waves and bosses. */
#ifndef RJ_SHMUP_TABLES_H
#define RJ_SHMUP_TABLES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SHMUP_STAGES = 3,
    STAGE_WAVES = 12,
    STAGE_ROUNDS = 2, /* times through a stage's waves */
    BOSS_PHASES = 3,
    BOSS_GUNS = 2,
};

/* A bullet's look tells the player how it was fired. */
enum {
    LOOK_AIMED,
    LOOK_FAN,
    LOOK_SPIRAL,
    LOOK_RING,
    LOOK_HEAVY,
    LOOK_COUNT
};

/* A gun fires `burst` volleys, `period` frames apart, and then rests. */
typedef struct {
    int16_t look;
    bool aimed;           /* at the nearest ship; else from straight down, turned by `spin` */
    int16_t ways, spread; /* bullets in a volley, and the angle between them; 0 makes a ring */
    int16_t spin;         /* added to the angle after each volley */
    int16_t speed, boost; /* and what each volley of a burst adds to it */
    int16_t scatter;      /* the most that luck turns a volley */
    int16_t period, burst, rest;
} shmup_pattern;

enum {
    ENEMY_DART,
    ENEMY_WEAVER,
    ENEMY_RAIDER,
    ENEMY_GUNSHIP,
    ENEMY_SPINNER,
    ENEMY_MINE,
    ENEMY_CARRIER,
    ENEMY_FRIGATE,
    ENEMY_KINDS
};

enum {
    PATH_DIVE,  /* down, curving to one side */
    PATH_WEAVE, /* down, in a wave */
    PATH_CROSS, /* from one side to the other */
    PATH_HOVER, /* in from the top, a stay, and back */
    PATH_DRIFT, /* slowly down */
};

typedef struct {
    int16_t path;
    int16_t health, points;
    int16_t reach_x, reach_y; /* of its body, in pixels */
    int16_t gems;
} shmup_breed;

typedef struct {
    int16_t kind, count, pattern;
    int16_t gap;     /* frames between its members */
    int16_t spacing; /* pixels between them */
    int16_t pause;   /* frames until the next wave */
} shmup_wave;

typedef struct {
    int16_t health;
    int16_t range, pace; /* of its sway: pixels to each side, and 1/1024 turns a frame */
    int16_t patterns[BOSS_GUNS];
} shmup_phase;

typedef struct {
    shmup_wave waves[STAGE_WAVES];
    shmup_phase phases[BOSS_PHASES];
} shmup_stage;

extern const int16_t rj_shmup_bullet_radius[LOOK_COUNT];
extern const shmup_pattern rj_shmup_patterns[];
extern const shmup_breed rj_shmup_breeds[ENEMY_KINDS];
extern const shmup_stage rj_shmup_stages[SHMUP_STAGES];

#endif
