/* Scenes to pixels. */
#include "common/shmup/maths.h"
#include "server/clip/canvas.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define WHITE 0xffffffffU

static rj_scene scene;
static rj_canvas canvas;
static rj_art art;
static const char *only_sprite;

static const char *sprite(uint32_t index)
{
    return index == 0 ? only_sprite : NULL;
}

static uint32_t color(uint32_t character)
{
    return character == '#' ? WHITE : 0;
}

static rj_status load(const char *rows, rj_error *error)
{
    only_sprite = rows;
    return rj_art_load(&art, &(rj_core){.sprite = sprite, .color = color}, error);
}

static void draw(int32_t side, int32_t focus, int32_t span, rj_shape shape)
{
    scene.width = scene.height = side;
    scene.focus_x = scene.focus_y = focus;
    scene.span = span;
    scene.count = 0;
    rj_scene_add(&scene, shape);
    rj_canvas_draw_scene(&canvas, &scene, &art);
}

/* The canvas is black but for `picture`, whose top left is at `corner`, `corner`. */
static void expect(int corner, const char *picture)
{
    rj_canvas wanted = {0};
    for (int x = corner, y = corner; *picture; picture++, x++) {
        if (*picture == '#')
            memset(wanted.pixels[y][x], 0xff, 3);
        if (*picture == ' ')
            x = corner - 1, y++;
    }
    assert_memory_equal(&canvas, &wanted, sizeof canvas);
}

static void each_kind_of_shape(void **unused)
{
    (void)unused;
    draw(128, 0, 0, (rj_shape){RJ_SHAPE_RECT, 2, 2, 3, 2, WHITE, 0, 0});
    expect(2, "### ###");
    draw(128, 0, 0, (rj_shape){RJ_SHAPE_OUTLINE, 2, 2, 4, 3, WHITE, 0, 0});
    expect(2, "#### #..# ####");
    draw(128, 0, 0, (rj_shape){RJ_SHAPE_DISC, 4, 4, 2, 0, WHITE, 0, 0});
    expect(2, ".###. ##### ##### ##### .###.");
    draw(128, 0, 0, (rj_shape){RJ_SHAPE_RING, 4, 4, 2, 0, WHITE, 0, 0});
    expect(2, ".###. #...# #...# #...# .###.");
    draw(128, 0, 0, (rj_shape){RJ_SHAPE_LINE, 5, 2, -3, 1, WHITE, 0, 0});
    expect(2, "..## ##..");

    rj_error error;
    assert_int_equal(load("##.\n..#", &error), RJ_OK);
    draw(128, 0, 0, (rj_shape){RJ_SHAPE_SPRITE, 3, 3, 0, 0, 0, 0, 0});
    expect(2, "##. ..#");
    draw(128, 0, 0, (rj_shape){RJ_SHAPE_SPRITE, 5, 3, -2, 1, 0, 0, 0});
    expect(2, "..#### ##....");
}

static void the_view_is_centred_clamped_and_scaled_by_whole_numbers(void **unused)
{
    (void)unused;
    draw(1000, 500, 0, (rj_shape){RJ_SHAPE_RECT, 500, 500, 1, 1, WHITE, 0, 0});
    expect(64, "#");
    draw(1000, 3, 0, (rj_shape){RJ_SHAPE_RECT, 3, 3, 1, 1, WHITE, 0, 0});
    expect(3, "#");
    draw(1000, 999, 0, (rj_shape){RJ_SHAPE_RECT, 999, 999, 9, 9, WHITE, 0, 0});
    expect(127, "#");
    draw(40, 0, 0, (rj_shape){RJ_SHAPE_RECT, -5, -5, 6, 6, WHITE, 0, 0});
    expect(4, "### ### ###");
    draw(1000, 500, 300, (rj_shape){RJ_SHAPE_RECT, 500, 500, 4, 2, WHITE, 0, 0});
    expect(64, "##");
}

static void opacity_blends(void **unused)
{
    (void)unused;
    draw(128, 0, 0, (rj_shape){RJ_SHAPE_RECT, 0, 0, 1, 1, 0xff400080, 0, 0});
    assert_memory_equal(canvas.pixels[0][0], "\x80\x20\x00", 3);
}

static void a_ragged_sprite_is_named(void **unused)
{
    (void)unused;
    rj_error error;
    assert_int_equal(load("##\n#\n", &error), RJ_VERIFIER_FAILED);
    assert_string_equal(error.detail, "sprite 0: row 2 has 1 pixels, but the first has 2");
}

/* The sanitizers are the main judge of this one. */
static void wild_numbers_draw_nothing_outside_the_world(void **unused)
{
    (void)unused;
    static const int32_t wild[] = {INT32_MIN, -(1 << 24), -3, 0, 1, 100, 1 << 24, INT32_MAX};
    uint64_t chance = 1;
    rj_error error;
    assert_int_equal(load("#\xff\n.#\n", &error), RJ_OK);
    for (int round = 0; round < 1500; round++) {
        int32_t n[7];
        for (size_t i = 0; i < RJ_COUNT(n); i++)
            n[i] = wild[shmup_random(&chance, 0, RJ_COUNT(wild) - 1)];
        draw(n[0], n[1], n[2],
             (rj_shape){round % 7, n[3], n[4], n[5], n[6], WHITE, round % 3 - 1, 0});
        if (n[0] <= 0)
            expect(0, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_shape),
        cmocka_unit_test(the_view_is_centred_clamped_and_scaled_by_whole_numbers),
        cmocka_unit_test(opacity_blends),
        cmocka_unit_test(a_ragged_sprite_is_named),
        cmocka_unit_test(wild_numbers_draw_nothing_outside_the_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
