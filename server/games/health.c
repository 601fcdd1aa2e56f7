#include "server/games/version.h"

#include "server/cores/standby.h"

#include <assert.h>
#include <string.h>

static atomic_uint_fast64_t last_mark;

const char *rj_trouble_name(rj_trouble trouble)
{
    static const char *const names[RJ_TROUBLE_COUNT] = {
        [RJ_TROUBLE_NONE] = "ready",        [RJ_TROUBLE_DELETED] = "deleted",
        [RJ_TROUBLE_FETCHING] = "fetching", [RJ_TROUBLE_OTHER_FILES] = "changed",
        [RJ_TROUBLE_EDITED] = "changed",    [RJ_TROUBLE_BROKEN] = "broken",
        [RJ_TROUBLE_FAILING] = "failing"};
    return names[trouble];
}

void rj_version_set_trouble(rj_version *version, rj_trouble trouble, const char *cause)
{
    assert(trouble != RJ_TROUBLE_NONE && (!cause || cause[0]));
    pthread_mutex_lock(&version->lock);
    char *kept = version->causes[trouble].detail;
    rj_text_copy(kept, sizeof version->causes[trouble].detail, cause ? cause : "");
    pthread_mutex_unlock(&version->lock);
}

bool rj_version_has_trouble(rj_version *version, rj_trouble trouble)
{
    pthread_mutex_lock(&version->lock);
    bool has = version->causes[trouble].detail[0];
    pthread_mutex_unlock(&version->lock);
    return has;
}

rj_trouble rj_game_trouble(const rj_game *game, rj_error *cause)
{
    rj_version *version = rj_version_of(game);
    rj_trouble trouble = RJ_TROUBLE_NONE + 1;
    pthread_mutex_lock(&version->lock);
    while (trouble < RJ_TROUBLE_COUNT && !version->causes[trouble].detail[0])
        trouble++;
    if (trouble < RJ_TROUBLE_COUNT)
        *cause = version->causes[trouble];
    pthread_mutex_unlock(&version->lock);
    return trouble < RJ_TROUBLE_COUNT ? trouble : RJ_TROUBLE_NONE;
}

/* Fails if the game has `mildest`, or a graver trouble. */
static rj_status refuse_from(const rj_game *game, rj_trouble mildest, rj_error *error)
{
    rj_error cause;
    rj_trouble trouble = rj_game_trouble(game, &cause);
    if (trouble == RJ_TROUBLE_NONE || trouble > mildest)
        return RJ_OK;
    return rj_fail(error, RJ_GAME_UNAVAILABLE, "%s %s: %s", game->spec.id, game->spec.version,
                   cause.detail);
}

rj_status rj_game_ready(const rj_game *game, rj_error *error)
{
    return refuse_from(game, RJ_TROUBLE_BROKEN, error);
}

/* No one writes in the folder of an uploaded zip, so there every file counts. */
static const char *fingerprint_of(const rj_version *version, const rj_survey *survey)
{
    return version->archive.text[0] ? survey->contents : survey->digest;
}

static rj_status take_survey(rj_version *version, rj_survey *survey, rj_error *error)
{
    rj_survey_order order = {.folder = version->folder,
                             .rules = &version->rules,
                             .published = version->archive.text[0],
                             .before = &version->survey};
    return rj_survey_take(&order, survey, error);
}

rj_status rj_version_first_look(rj_version *version, rj_error *error)
{
    rj_survey survey;
    rj_status status = take_survey(version, &survey, error);
    version->survey = survey;
    version->mark = ++last_mark;
    memcpy(version->manifest.game.digest, survey.digest, sizeof survey.digest);
    memcpy(version->fingerprint, fingerprint_of(version, &survey), sizeof version->fingerprint);
    return status;
}

/* With `surveying` held. */
static void look_again(rj_version *version)
{
    rj_survey survey;
    rj_error cause;
    version->mark = ++last_mark;
    if (take_survey(version, &survey, &cause) != RJ_OK) {
        rj_error_at(&cause, "its files cannot be read");
        rj_version_set_trouble(version, RJ_TROUBLE_EDITED, cause.detail);
        rj_survey_free(&survey);
        return;
    }
    bool right = strcmp(fingerprint_of(version, &survey), version->fingerprint) == 0;
    const char *name = rj_survey_difference(&version->survey, &survey);
    if (right || name || !rj_version_has_trouble(version, RJ_TROUBLE_EDITED)) {
        rj_error_set(&cause,
                     "%s/%s has changed. Put the old files back, or run `runjudge admin reload` if "
                     "the change was meant",
                     version->folder, name ? name : "");
        rj_version_set_trouble(version, RJ_TROUBLE_EDITED, right ? NULL : cause.detail);
    }
    rj_survey_free(&version->survey);
    version->survey = survey;
}

uint64_t rj_version_look(rj_version *version)
{
    pthread_mutex_lock(&version->surveying);
    /* After a look that failed, the old survey holds again if a folder above it has come back. */
    bool holds = rj_survey_holds(&version->survey, version->folder);
    bool unnoticed = holds && version->survey.count > 0 &&
                     rj_version_has_trouble(version, RJ_TROUBLE_EDITED) &&
                     strcmp(fingerprint_of(version, &version->survey), version->fingerprint) == 0;
    if (!holds || unnoticed)
        look_again(version);
    uint64_t mark = version->mark;
    pthread_mutex_unlock(&version->surveying);
    return mark;
}

void rj_version_retire(rj_version *version)
{
    rj_standby_forget(&version->manifest.game);
    pthread_mutex_lock(&version->surveying);
    rj_version_set_trouble(version, RJ_TROUBLE_DELETED, "it has been deleted");
    rj_survey_free(&version->survey);
    version->mark = ++last_mark;
    pthread_mutex_unlock(&version->surveying);
}

rj_status rj_game_before_play(const rj_game *game, uint64_t *mark, rj_error *error)
{
    rj_version *version = rj_version_of(game);
    *mark = rj_version_look(version);
    return refuse_from(game, RJ_TROUBLE_EDITED, error);
}

rj_status rj_game_after_play(const rj_game *game, uint64_t mark, rj_status played, rj_error *error)
{
    uint64_t now = 0;
    rj_status status = rj_game_before_play(game, &now, error);
    if (status != RJ_OK)
        return status;
    if (now != mark)
        return rj_fail(error, RJ_OVERLOADED, "the game's folder was touched during the run");
    if (played == RJ_GAME_UNAVAILABLE)
        rj_version_set_trouble(rj_version_of(game), RJ_TROUBLE_BROKEN,
                               error->detail[0] ? error->detail : "it cannot be run");
    return played;
}
