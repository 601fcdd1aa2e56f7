#include "server/audit/thresholds.h"

#include "server/audit/examine.h"
#include "server/formats/document.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#define IGNORED "ignored_buttons"
#define SETTING(name) #name, offsetof(rj_thresholds, name)

static const struct {
    const char *name;
    size_t offset;
    double preset, min, max;
    double off; /* what `false` stands for */
} settings[] = {
    {SETTING(min_speed), 0.75, 0, 1, 0},
    {SETTING(min_sealed), 0.5, 0, 1, 0},
    {SETTING(copied_share), 0.5, 0, 1, INFINITY},
    {SETTING(copied_changes), 40, 8, RJ_MAX_EDGES, INFINITY},
    {SETTING(copied_always), 0.9, 0, 1, INFINITY},
    {SETTING(presses_per_second), 16, 0, 1000, INFINITY},
    {SETTING(reversals_per_second), 14, 0, 1000, INFINITY},
    {SETTING(one_frame_share), 0.15, 0, 1, INFINITY},
    {SETTING(regular_presses), 40, 2, RJ_MAX_FRAMES, INFINITY},
    {SETTING(own_jump), 4, 1, 1e9, INFINITY},
    {SETTING(board_jump), 2, 1, 1e9, INFINITY},
};

static rj_status read_ignored(const rj_game *game, uint32_t *buttons, rj_error *error)
{
    const json_t *list = rj_field(game->audit, IGNORED);
    if (list && !json_is_array(list))
        return rj_fail(error, RJ_INVALID_GAME, "`" IGNORED "` must be an array of button names");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        uint32_t button = 0, count = game->spec.layout.buttons;
        while (name && button < count && strcmp(name, game->spec.button_names[button]) != 0)
            button++;
        if (!name || button == count)
            return rj_fail(error, RJ_INVALID_GAME, "`" IGNORED "[%zu]` is not one of `buttons`", i);
        *buttons |= UINT32_C(1) << button;
    }
    return RJ_OK;
}

rj_status rj_thresholds_read(const rj_game *game, rj_thresholds *thresholds, rj_error *error)
{
    *thresholds = (rj_thresholds){0};
    rj_status status = read_ignored(game, &thresholds->ignored_buttons, error);
    for (size_t i = 0; i < RJ_COUNT(settings); i++) {
        double value = settings[i].preset;
        if (json_is_false(rj_field(game->audit, settings[i].name)))
            value = settings[i].off;
        else if (status == RJ_OK)
            status = rj_field_real(game->audit, settings[i].name, settings[i].min, settings[i].max,
                                   &value, error);
        memcpy((char *)thresholds + settings[i].offset, &value, sizeof value);
    }
    if (status == RJ_OK)
        return RJ_OK;
    rj_error_at(error, "`audit`");
    return RJ_INVALID_GAME;
}

rj_status rj_audit_check_game(const rj_game *game, rj_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)game->audit, key, value)
    {
        bool known = strcmp(key, IGNORED) == 0;
        for (size_t i = 0; i < RJ_COUNT(settings); i++)
            known = known || strcmp(key, settings[i].name) == 0;
        if (!known)
            return rj_fail(error, RJ_INVALID_GAME, "`audit` has no setting `%.100s`", key);
    }
    rj_thresholds thresholds;
    return rj_thresholds_read(game, &thresholds, error);
}

rj_pace_thresholds rj_audit_pace_thresholds(const rj_game *game)
{
    rj_thresholds thresholds;
    rj_error unused; /* a game is checked as it is loaded; what is wrong keeps its default */
    rj_thresholds_read(game, &thresholds, &unused);
    return (rj_pace_thresholds){thresholds.min_speed, thresholds.min_sealed};
}
