/* The course of a run: waves, a warning, the boss and a breath, stage after stage. */
#include "common/shmup/game.h"

enum {
    FIRST_WAVE = 10,
    WARNING_FRAMES = 60,
    CLEAR_FRAMES = 120,

    POINTS_A_LIFE = 30000, /* left at the win */
    POINTS_A_BOMB = 5000,
};

static void begin_act(shmup_game *game, int32_t act)
{
    game->act = act;
    game->act_frame = 0;
}

void rj_shmup_stage_begin(shmup_game *game, int32_t act)
{
    game->stage_frame = 0;
    game->wave = 0;
    game->next_wave = FIRST_WAVE;
    begin_act(game, act);
}

static void send_wave(shmup_game *game)
{
    if (game->wave == STAGE_WAVES * STAGE_ROUNDS) {
        begin_act(game, ACT_WARNING);
        return;
    }
    const shmup_wave *wave = &rj_shmup_stages[game->stage].waves[game->wave % STAGE_WAVES];
    rj_shmup_wave_spawn(game, wave);
    /* The second round comes a quarter closer together. */
    game->next_wave += game->wave < STAGE_WAVES ? wave->pause : wave->pause * 3 / 4;
    game->wave++;
}

static void win(shmup_game *game)
{
    for (int32_t i = 0; i < game->player_count; i++) {
        shmup_player *player = &game->players[i];
        if (player->lives > 0)
            player->score += player->lives * POINTS_A_LIFE + player->bombs * POINTS_A_BOMB;
    }
    game->outcome = RJ_CORE_WON;
}

static void finish_stage(shmup_game *game)
{
    bool last = game->stage + 1 == SHMUP_STAGES;
    if (game->loops == 0 || (last && game->loop + 1 == game->loops)) {
        win(game);
        return;
    }
    game->loop += last;
    game->stage = last ? 0 : game->stage + 1;
    rj_shmup_stage_begin(game, ACT_WAVES);
}

void rj_shmup_stage_step(shmup_game *game, const shmup_kernels *kernels)
{
    game->act_frame++;
    if (game->stage_frame++ == 0)
        shmup_mark(game, MARK_STAGE);

    if (game->act == ACT_WAVES) {
        if (game->act_frame == game->next_wave)
            send_wave(game);
    } else if (game->act == ACT_WARNING) {
        if (game->act_frame == WARNING_FRAMES) {
            begin_act(game, ACT_BOSS);
            rj_shmup_boss_enter(game);
        }
    } else if (game->act == ACT_BOSS) {
        if (!rj_shmup_boss_step(game, kernels))
            begin_act(game, ACT_CLEAR);
    } else if (game->act_frame == CLEAR_FRAMES) {
        finish_stage(game);
    }
}
