/* Every shape is drawn the same way: for each pixel of the canvas within its bounds, ask what
 * colour the shape has at the pixel of the world beneath. That makes scaling nearest-neighbour by
 * construction, and no shape costs more than the canvas has pixels, whatever a core asks for. */
#include "server/clip/canvas.h"

#include <stdlib.h>
#include <string.h>

enum {
    FARTHEST = 1 << 24 /* no place or size beyond this is drawn, so that no product overflows */
};

/* One direction of the view: canvas pixel i shows world pixel `world[i]`. */
typedef struct {
    int64_t world[RJ_CLIP_SIDE];
    int first, end; /* the canvas pixels that show the world, and not the bars beside it */
} axis;

typedef struct {
    int64_t left, top, width, height;
} bounds;

static axis make_axis(int64_t size, int64_t focus, int64_t span)
{
    int64_t shrink = span > RJ_CLIP_SIDE ? span / RJ_CLIP_SIDE : 1;
    int64_t magnify = span < RJ_CLIP_SIDE ? RJ_CLIP_SIDE / span : 1;
    int64_t length = size * magnify / shrink; /* of the whole world, in canvas pixels */
    int64_t origin = focus * magnify / shrink - RJ_CLIP_SIDE / 2;
    if (length <= RJ_CLIP_SIDE)
        origin = (length - RJ_CLIP_SIDE) / 2;
    else if (origin > length - RJ_CLIP_SIDE)
        origin = length - RJ_CLIP_SIDE;
    else if (origin < 0)
        origin = 0;

    axis view = {.first = origin < 0 ? (int)-origin : 0};
    for (view.end = view.first; view.end < RJ_CLIP_SIDE && origin + view.end < length; view.end++)
        view.world[view.end] = (origin + view.end) * shrink / magnify;
    return view;
}

/* The first canvas pixel that shows `place` or something past it. */
static int find(const axis *view, int64_t place)
{
    int low = view->first, high = view->end;
    while (low < high) {
        int middle = (low + high) / 2;
        if (view->world[middle] < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void blend(uint8_t *pixel, uint32_t color)
{
    uint32_t opacity = color & 0xff;
    for (int channel = 0; channel < 3; channel++) {
        uint32_t over = color >> (24 - 8 * channel) & 0xff;
        pixel[channel] = (uint8_t)((over * opacity + pixel[channel] * (255 - opacity) + 127) / 255);
    }
}

static int64_t magnification(int32_t factor)
{
    return factor ? llabs(factor) : 1;
}

static bounds bounds_of(const rj_shape *shape, const rj_art *art)
{
    int64_t x = shape->x, y = shape->y, w = shape->w, h = shape->h;
    if (llabs(x) > FARTHEST || llabs(y) > FARTHEST || llabs(w) > FARTHEST || llabs(h) > FARTHEST)
        return (bounds){0};

    switch (shape->kind) {
    case RJ_SHAPE_RECT:
    case RJ_SHAPE_OUTLINE:
        return (bounds){x, y, w, h};
    case RJ_SHAPE_DISC:
    case RJ_SHAPE_RING:
        return (bounds){x - w, y - w, 2 * w + 1, 2 * w + 1};
    case RJ_SHAPE_LINE:
        return (bounds){w < 0 ? x + w : x, h < 0 ? y + h : y, llabs(w) + 1, llabs(h) + 1};
    case RJ_SHAPE_SPRITE:
        if ((uint32_t)shape->sprite >= art->count)
            return (bounds){0};
        w = art->sprites[shape->sprite].width * magnification(shape->w);
        h = art->sprites[shape->sprite].height * magnification(shape->h);
        return (bounds){x - w / 2, y - h / 2, w, h};
    default:
        return (bounds){0};
    }
}

static bool in_disc(int64_t x, int64_t y, int64_t radius)
{
    return radius >= 0 && x * x + y * y <= radius * radius + radius;
}

/* One pixel for each step along the longer side: the nearest to the true line. */
static bool on_line(int64_t x, int64_t y, int64_t w, int64_t h)
{
    int64_t longer = llabs(w) > llabs(h) ? llabs(w) : llabs(h);
    int64_t off = 2 * (y * w - x * h);
    return longer == 0 || (off > -longer && off <= longer);
}

static uint32_t sprite_color(const rj_shape *shape, const rj_art *art, int64_t x, int64_t y)
{
    int64_t width = art->sprites[shape->sprite].width, height = art->sprites[shape->sprite].height;
    int64_t column = x / magnification(shape->w), row = y / magnification(shape->h);
    column = shape->w < 0 ? width - 1 - column : column;
    row = shape->h < 0 ? height - 1 - row : row;
    uint32_t color =
        art->palette[art->sprites[shape->sprite].rows[row * (width + 1) + column] & 127];
    return shape->color && (color & 0xff) ? shape->color : color;
}

/* At a pixel of the world that is within `box`. */
static uint32_t color_at(const rj_shape *shape, const rj_art *art, bounds box, int64_t x, int64_t y)
{
    int64_t dx = x - shape->x, dy = y - shape->y;
    bool covered = true;
    if (shape->kind == RJ_SHAPE_SPRITE)
        return sprite_color(shape, art, x - box.left, y - box.top);
    if (shape->kind == RJ_SHAPE_OUTLINE)
        covered = dx == 0 || dy == 0 || dx == box.width - 1 || dy == box.height - 1;
    else if (shape->kind == RJ_SHAPE_DISC)
        covered = in_disc(dx, dy, shape->w);
    else if (shape->kind == RJ_SHAPE_RING)
        covered = in_disc(dx, dy, shape->w) && !in_disc(dx, dy, shape->w - 1);
    else if (shape->kind == RJ_SHAPE_LINE)
        covered = on_line(dx, dy, shape->w, shape->h);
    return covered ? shape->color : 0;
}

static void draw_shape(rj_canvas *canvas, const axis *across, const axis *down,
                       const rj_shape *shape, const rj_art *art)
{
    bounds box = bounds_of(shape, art);
    int left = find(across, box.left), right = find(across, box.left + box.width);
    int bottom = find(down, box.top + box.height);
    for (int row = find(down, box.top); row < bottom; row++) {
        for (int column = left; column < right; column++) {
            uint32_t color = color_at(shape, art, box, across->world[column], down->world[row]);
            if (color & 0xff)
                blend(canvas->pixels[row][column], color);
        }
    }
}

void rj_canvas_draw_scene(rj_canvas *canvas, const rj_scene *scene, const rj_art *art)
{
    int32_t span = scene->span;
    if (span <= 0) {
        int32_t longer = scene->width > scene->height ? scene->width : scene->height;
        span = longer > 0 && longer < RJ_CLIP_SIDE ? longer : RJ_CLIP_SIDE;
    }
    axis across = make_axis(scene->width, scene->focus_x, span);
    axis down = make_axis(scene->height, scene->focus_y, span);

    memset(canvas, 0, sizeof *canvas);
    for (int row = down.first; row < down.end; row++) {
        for (int column = across.first; column < across.end; column++)
            blend(canvas->pixels[row][column], scene->background);
    }
    for (uint32_t i = 0; i < scene->count && i < RJ_SCENE_SHAPES; i++)
        draw_shape(canvas, &across, &down, &scene->shapes[i], art);
}

void rj_canvas_draw_picture(rj_canvas *canvas, const uint8_t *rgb, int32_t width, int32_t height)
{
    int32_t span = width < height ? width : height;
    axis across = make_axis(width, width / 2, span), down = make_axis(height, height / 2, span);
    memset(canvas, 0, sizeof *canvas);
    for (int row = down.first; row < down.end; row++) {
        for (int column = across.first; column < across.end; column++)
            memcpy(canvas->pixels[row][column],
                   rgb + 3 * (down.world[row] * width + across.world[column]), 3);
    }
}

static rj_status measure(rj_art *art, const char *rows, rj_error *error)
{
    size_t width = strcspn(rows, "\n"), height = 0;
    for (const char *row = rows; *row; height++) {
        size_t length = strcspn(row, "\n");
        if (length != width)
            return rj_fail(error, RJ_VERIFIER_FAILED,
                           "sprite %u: row %zu has %zu pixels, but the first has %zu", art->count,
                           height + 1, length, width);
        row += length + (row[length] == '\n');
    }
    if (width > RJ_SPRITE_SIDE || height > RJ_SPRITE_SIDE)
        return rj_fail(error, RJ_VERIFIER_FAILED, "sprite %u is %zu by %zu; the most is %d by %d",
                       art->count, width, height, RJ_SPRITE_SIDE, RJ_SPRITE_SIDE);

    art->sprites[art->count].rows = rows;
    art->sprites[art->count].width = (int32_t)width;
    art->sprites[art->count++].height = (int32_t)height;
    return RJ_OK;
}

rj_status rj_art_load(rj_art *art, const rj_core *core, rj_error *error)
{
    rj_status status = RJ_OK;
    *art = (rj_art){0};
    for (uint32_t character = 0; core->color && character < RJ_COUNT(art->palette); character++)
        art->palette[character] = core->color(character);
    while (status == RJ_OK && core->sprite && art->count < RJ_SCENE_SPRITES) {
        const char *rows = core->sprite(art->count);
        if (!rows)
            break;
        status = measure(art, rows, error);
    }
    return status;
}
