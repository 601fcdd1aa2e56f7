#include "server/cores/godot/hazards.h"

#include "server/cores/godot/manifest.h"
#include "server/cores/godot/project.h"
#include "server/cores/godot/sources.h"
#include "server/cores/protocol.h"
#include "server/formats/document.h"

#include <fnmatch.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

#define EXCUSE "runjudge: ignore"

enum {
    MOST_TOLD = 5,   /* of one hazard. The rest are counted */
    SEARCH_RUNS = 8, /* each takes a second or more */
};

typedef struct {
    const char *pattern; /* its first group is what is named */
    const char *why;
    enum {
        IN_CODE,
        IN_SCENES,     /* only in the code of their built-in scripts */
        IN_QUOTES_TOO, /* and told only once */
    } where;
} hazard;

static const hazard hazards[] = {
    {"\\b(randomize) *\\(",
     "seeds from the clock. Delete the call: the add-on seeds the global generator", IN_CODE},
    {"\\b(RandomNumberGenerator\\.new)\\b",
     "seeds itself from the clock. Follow it with `seed = randi()`, or use randi() and randf()",
     IN_CODE},
    {"\\b(Time\\.get_(ticks|[a-z_]*_from_system)\\w*)",
     "reads the clock. Add up `delta`, or use a Timer", IN_CODE},
    {"\\b(Engine\\.get_(frames_drawn|frames_per_second|physics_frames|process_frames))\\b",
     "counts from before the run. Count ticks in a variable", IN_CODE},
    {"\\b(Thread\\.new|WorkerThreadPool|load_threaded_get_status)\\b",
     "ends on another tick on each machine. Wait for it within one tick", IN_CODE},
    {"\\b(get_(global_|local_)?mouse_position|(get_|set_)?mouse_mode|frame_(pre|post)_draw)\\b",
     "is recorded only in a .gd file. Save this built-in script as one", IN_SCENES},
    {"\\bfunc (get_(global_|local_)?mouse_position)\\(",
     "is the engine's name too, whose calls then get the system's mouse and not the recorded one. "
     "Rename it",
     IN_CODE},
    {"\\b(get_(global_|local_)?mouse_position) *([^ (_[:alnum:]]|$)",
     "gives the system's mouse, unless it is called right there. Call it in a lambda", IN_CODE},
    {"\\b(mouse_(get_position|[gs]et_mode|get_button_state)|_drop_data)\\b",
     "has the system's mouse and not the recorded one. Use get_global_mouse_position() and "
     "Input.mouse_mode",
     IN_CODE},
    {"\\b(InputEventScreen(Touch|Drag)|TouchScreenButton|InputEvent(Pan|Magnify)Gesture)\\b",
     "gets no touch during a run: one finger is recorded, as the mouse and its left button. The "
     "project setting `emulate_touch_from_mouse` makes a touch of that again",
     IN_QUOTES_TOO},
    {"\\b(OS\\.(is_debug_build|get_name)|is_touchscreen_available)\\b",
     "may be answered otherwise on the server than in a player's export, so it must not change "
     "the game",
     IN_CODE},
    {"\\b(get_joy_axis|is_joy_button_pressed|get_last_mouse_(screen_)?velocity|"
     "is_anything_pressed)\\b",
     "reads a device that is not recorded. Use an action", IN_CODE},
    {"\\b(is_on_screen)\\b",
     "is always false during a run if the node has a script or the variable has a type. Follow "
     "screen_entered and screen_exited",
     IN_CODE},
    {"\\b(get_playback_position)\\b", "follows the sound, which the server has not. Use a Timer",
     IN_CODE},
    {"(\\w*([Aa]udio|[Ss]ound|[Ss]fx|SFX|[Mm]usic)\\w*)\\.finished\\b",
     "ends in real time, so its `finished` comes on another tick on the server. Use a Timer",
     IN_CODE},
    {"\\b(NOTIFICATION_APPLICATION_FOCUS_(IN|OUT)|window_is_focused)\\b",
     "is not recorded, so it must not pause or change the game", IN_CODE},
    {"\\b(static var)\\b", "keeps its value from one run to the next. Set it when the scene starts",
     IN_CODE},
    {"\\b(RigidBody[23]D|VehicleBody3D|SoftBody3D)\\b",
     "bodies that tumble, except under Jolt, make much of the last bit of a sine, which Windows "
     "and macOS may round otherwise than the server. Verify real play from each system that you "
     "ship on, or publish the web export, which is the same everywhere",
     IN_QUOTES_TOO},
    {"\"(user://)",
     "holds files that the server has not. Pass what changes the game as a start value",
     IN_QUOTES_TOO},
};

typedef struct {
    rj_check *check;
    regex_t patterns[RJ_COUNT(hazards)];
    unsigned found[RJ_COUNT(hazards)];
    bool reports_score;
} search;

static void warn(rj_check *check, char *finding)
{
    rj_protocol_tame(finding, strlen(finding), false);
    check->warnings++;
    check->tell(check->context, false, finding, NULL);
}

static void search_line(const rj_godot_line *line, void *context)
{
    search *s = context;
    s->reports_score |= strstr(line->code, RJ_GODOT_AUTOLOAD ".score") != NULL;
    for (size_t i = 0; i < RJ_COUNT(hazards) && !strstr(line->text, EXCUSE); i++) {
        bool in_quotes = hazards[i].where == IN_QUOTES_TOO;
        if (hazards[i].where == IN_SCENES && fnmatch("*.tscn", line->file, 0) != 0)
            continue;
        const char *text = in_quotes ? line->text : line->code;
        char finding[RJ_MAX_DETAIL];
        regmatch_t match[2];
        if (regexec(&s->patterns[i], text, RJ_COUNT(match), match, 0) != 0 ||
            ++s->found[i] > (in_quotes ? 1 : MOST_TOLD))
            continue;
        snprintf(finding, sizeof finding, "%.200s:%u: `%.*s` %s", line->file, line->number,
                 (int)(match[1].rm_eo - match[1].rm_so), text + match[1].rm_so, hazards[i].why);
        warn(s->check, finding);
    }
}

static void count_the_rest(const search *s)
{
    char finding[RJ_MAX_DETAIL];
    unsigned untold = 0;
    for (size_t i = 0; i < RJ_COUNT(hazards); i++)
        if (hazards[i].where != IN_QUOTES_TOO && s->found[i] > MOST_TOLD)
            untold += s->found[i] - MOST_TOLD;
    snprintf(finding, sizeof finding,
             "%u more lines have the same calls. End a line with `# " EXCUSE
             "` if it cannot change the game",
             untold);
    if (untold > 0)
        warn(s->check, finding);
}

static void warn_of_missing_score(const search *s)
{
    const json_t *score = rj_field(rj_field(s->check->game->manifest, "godot"), "score");
    char finding[] = "`godot.score` is empty and no script calls " RJ_GODOT_AUTOLOAD
                     ".score(), so every run scores 0";
    if (json_string_length(score) == 0 && !s->reports_score)
        warn(s->check, finding);
}

static bool is_recorded(const rj_game *game, const char *action)
{
    const rj_spec *spec = &game->spec;
    for (uint32_t i = 0; i < spec->layout.buttons; i++)
        if (strcmp(spec->button_names[i], action) == 0)
            return true;
    return false;
}

static rj_status warn_of_dead_actions(rj_check *check, rj_error *error)
{
    rj_buffer project = {0}, dead = {0};
    char finding[RJ_MAX_DETAIL];
    rj_status status = rj_godot_project_read(check->game->folder, &project, error);
    for (rj_godot_setting setting = {0}; rj_godot_project_next(&project, &setting);)
        if (strcmp(setting.section, "input") == 0 && !is_recorded(check->game, setting.key))
            rj_buffer_printf(&dead, "%s%s", dead.size ? ", " : "", setting.key);
    snprintf(finding, sizeof finding,
             "these actions are not in `buttons`, so their keys do nothing during a run: %.600s",
             rj_buffer_text(&dead));
    if (dead.size > 0)
        warn(check, finding);
    rj_buffer_free(&project);
    rj_buffer_free(&dead);
    return status;
}

rj_status rj_godot_warn_of_hazards(rj_check *check, rj_error *error)
{
    search s = {.check = check};
    size_t compiled = 0;
    if (check->search_is_default)
        check->search_runs = SEARCH_RUNS;
    while (compiled < RJ_COUNT(hazards) &&
           regcomp(&s.patterns[compiled], hazards[compiled].pattern, REG_EXTENDED) == 0)
        compiled++;
    if (compiled == RJ_COUNT(hazards)) {
        rj_godot_each_line(check->game->folder, search_line, &s);
        count_the_rest(&s);
        warn_of_missing_score(&s);
    }
    for (size_t i = 0; i < compiled; i++)
        regfree(&s.patterns[i]);
    return compiled == RJ_COUNT(hazards) ? warn_of_dead_actions(check, error)
                                         : rj_fail_memory(error);
}
