/* One picture of a clip, and the drawing of scenes and of a game's own pictures on it. */
#ifndef RJ_CANVAS_H
#define RJ_CANVAS_H

#include "server/clip/clip.h"

typedef struct {
    uint8_t pixels[RJ_CLIP_SIDE][RJ_CLIP_SIDE][3];
} rj_canvas;

/* A core's sprites, measured and checked. */
typedef struct {
    uint32_t count;
    struct {
        const char *rows;
        int32_t width, height;
    } sprites[RJ_SCENE_SPRITES];
    uint32_t palette[128];
} rj_art;

/* RJ_VERIFIER_FAILED for a sprite that is not a rectangle within the limits. */
rj_status rj_art_load(rj_art *art, const rj_core *core, rj_error *error);

/* Draws the part of the world around the scene's focus. Shapes that make no sense are left out. */
void rj_canvas_draw_scene(rj_canvas *canvas, const rj_scene *scene, const rj_art *art);
/* Draws the middle of an RGB picture, scaled by a whole number to fill as much as it can. */
void rj_canvas_draw_picture(rj_canvas *canvas, const uint8_t *rgb, int32_t width, int32_t height);

#endif
