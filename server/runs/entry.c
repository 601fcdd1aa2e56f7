#include "server/runs/entry.h"

#include "server/base/clock.h"
#include "server/runs/attempt.h"

#include <inttypes.h>
#include <string.h>

/* The message is for the player, if their build is older than the board's. */
static rj_status refuse_version(const rj_board *board, const char *version, rj_error *error)
{
    if (rj_version_compare(version, board->default_version) < 0)
        return rj_fail(
            error, RJ_UNKNOWN_VERSION,
            "version: please update the game to %s. The board %s no longer takes runs of %s",
            board->default_version, board->id, version);
    return rj_fail(error, RJ_UNKNOWN_VERSION, "version: the board %s does not take version %s",
                   board->id, version);
}

static rj_status find_game(rj_games *games, const rj_board *board, const rj_replay_header *header,
                           const rj_game **game, rj_error *error)
{
    if (header->game[0] && strcmp(header->game, board->game) != 0)
        return rj_fail(error, RJ_WRONG_GAME, "game: the board %s is for %s, not for %s", board->id,
                       board->game, header->game);
    const char *version = header->version[0] ? header->version : board->default_version;
    rj_status status = rj_games_require(games, board->game, version, game, error);
    if (status == RJ_UNKNOWN_VERSION && !rj_board_takes_version(board, version) &&
        rj_version_compare(version, board->default_version) < 0)
        return refuse_version(board, version, error);
    return status;
}

void rj_entry_complete(rj_replay_header *header, const rj_board *board, const rj_spec *spec)
{
    if (header->players == 0)
        header->players = board->players;
    if (!header->has_seed && board->seed_rule == RJ_SEED_FIXED) {
        header->has_seed = true;
        header->seed = board->seed;
    }
    rj_values *start = &header->start;
    for (uint32_t i = 0; i < board->start.count && start->count < RJ_MAX_START; i++) {
        const char *name = board->start.names[i];
        if (rj_values_find(start, name) < 0 && rj_values_find(&spec->start, name) >= 0) {
            rj_text_copy(start->names[start->count], sizeof(rj_key), name);
            start->values[start->count++] = board->start.values[i];
        }
    }
}

rj_status rj_entry_read(const rj_runs_parts *parts, const rj_upload *upload, size_t max_bytes,
                        rj_entry *entry, const rj_game **game, rj_replay *replay, rj_error *error)
{
    rj_replay_header header = {0};
    char ticket[256] = "";
    rj_status status = rj_replay_read_header(upload->document, &header, error);
    if (status == RJ_OK)
        status = rj_field_text(upload->document, "ticket", ticket, sizeof ticket, error);
    if (status == RJ_OK)
        status = find_game(parts->games, upload->board, &header, game, error);
    if (status == RJ_OK && !header.has_score && !(*game)->spec.file_extension[0])
        status = rj_fail(error, RJ_INVALID_REPLAY, "score: an upload needs the score it claims");
    if (status != RJ_OK)
        return status;

    int64_t settled = rj_clock_settled();
    *entry = (rj_entry){
        .has_seed = header.has_seed,
        .has_ticket = ticket[0] != '\0',
        .ticket = rj_id_read(rj_store_secret(parts->store), RJ_ID_TICKET, ticket),
        .received_at = upload->received_at,
        .settled_at = settled < upload->received_at ? settled : upload->received_at,
    };
    rj_entry_complete(&header, upload->board, &(*game)->spec);
    return rj_replay_read(upload->document, &header, &(*game)->spec, max_bytes, replay, error);
}

/* The sender is not known, so little is unpacked for them. */
rj_status rj_runs_check_readable(rj_runs *runs, const rj_upload *upload, rj_error *error)
{
    int64_t max_body = runs->parts.settings->max_body;
    bool whole = max_body <= RJ_MAX_SMALL_UNPACK;
    rj_entry entry;
    const rj_game *game;
    rj_replay replay = {0};
    rj_error found;
    rj_status status =
        rj_entry_read(&runs->parts, upload, whole ? (size_t)max_body : RJ_MAX_SMALL_UNPACK, &entry,
                      &game, &replay, &found);
    rj_replay_free(&replay);
    if (status != RJ_INVALID_REPLAY && !(whole && status == RJ_TOO_LARGE))
        return RJ_OK;
    *error = found;
    return status;
}

rj_status rj_entry_admit(rj_db *db, rj_board *board, rj_player *player, bool enrol, int64_t now,
                         rj_error *error)
{
    rj_status status = rj_board_load(db, board->number, board, error);
    if (status != RJ_OK)
        return status;
    if (player->guest && !board->guests && !board->signed_in)
        return rj_fail(error, RJ_GUESTS_NOT_ALLOWED,
                       "the board %s takes registered players only: see POST /v1/players",
                       board->id);
    status = rj_player_admit(db, player, enrol, now, error);
    if (status == RJ_OK && board->signed_in && !rj_player_has_signed_in(db, player, enrol))
        return rj_fail(error, RJ_SIGN_IN_REQUIRED,
                       "the board %s takes only players who have signed in with an account: see "
                       "GET /v1/providers",
                       board->id);
    return status;
}

rj_status rj_entry_check_open(const rj_board *board, rj_error *error)
{
    if (board->overall.by != RJ_NOT_OVERALL)
        return rj_fail(error, RJ_BOARD_CLOSED,
                       "the board %s adds up the boards %s-N: post to one of those", board->id,
                       board->overall.of);
    return board->closed ? rj_fail(error, RJ_BOARD_CLOSED, "the board %s is closed", board->id)
                         : RJ_OK;
}

static rj_status check_start(const rj_board *board, const rj_spec *spec, const rj_values *start,
                             rj_error *error)
{
    for (uint32_t i = 0; i < start->count; i++) {
        int set = rj_values_find(&board->start, start->names[i]);
        int64_t pinned = set >= 0 ? board->start.values[set] : spec->start.values[i];
        if (start->values[i] != pinned && rj_values_find(&board->free_start, start->names[i]) < 0)
            return rj_fail(error, RJ_WRONG_START,
                           "start.%s: the board %s starts with %" PRId64 ", not %" PRId64,
                           start->names[i], board->id, pinned, start->values[i]);
    }
    return RJ_OK;
}

int64_t rj_ticket_expiry(const rj_board *board, const rj_ticket *ticket)
{
    int64_t expiry = ticket->issued_at + RJ_TICKET_DAYS * RJ_DAY;
    int64_t closes = rj_period_closes(board, ticket->period);
    return closes < expiry ? closes : expiry;
}

static bool needs_ticket(const rj_board *board)
{
    return board->tickets_required || board->seed_rule == RJ_SEED_TICKET;
}

/* Nobody is told a ticket's id but the guest who asked for it, so to know it is proof enough. */
static bool holds(rj_db *db, const rj_player *player, const rj_ticket *ticket)
{
    return ticket->player == player->number || rj_store_ticket_passes_to(db, ticket, player);
}

bool rj_entry_find_ticket(rj_db *db, const rj_board *board, const rj_player *player,
                          rj_entry *entry, uint64_t *seed, rj_ticket *ticket)
{
    if (!entry->ticket)
        return false;
    bool kept = rj_store_load_ticket(db, entry->ticket, ticket);
    bool own = kept && ticket->board == board->number && holds(db, player, ticket);
    if (own && !entry->has_seed) {
        *seed = ticket->seed;
        entry->has_seed = true;
    }
    /* A ticket that this server gave, and no longer has, was deleted when it ran out. */
    bool run_out =
        kept ? own && !ticket->spent_by && entry->settled_at >= rj_ticket_expiry(board, ticket)
             : entry->has_seed;
    if (!run_out || needs_ticket(board))
        return own;
    entry->ticket = 0;
    entry->has_ticket = false;
    return false;
}

static rj_status check_ticket(const rj_board *board, const rj_entry *entry, const rj_ticket *ticket,
                              uint64_t seed, rj_error *error)
{
    if (!ticket)
        return rj_fail(error, RJ_TICKET_INVALID,
                       "ticket: this player has no such ticket for the board %s", board->id);
    if (ticket->spent_by)
        return rj_fail(error, RJ_TICKET_INVALID, "ticket: another run has spent it");
    if (entry->settled_at >= rj_ticket_expiry(board, ticket))
        return rj_fail(error, RJ_TICKET_INVALID, "ticket: it expired at %s",
                       rj_time_format(rj_ticket_expiry(board, ticket)).text);
    if (seed != ticket->seed)
        return rj_fail(error, RJ_TICKET_INVALID,
                       "ticket: it is for the seed %" PRIu64 ", not %" PRIu64, ticket->seed, seed);
    /* A board without runs can be given other seeds or periods while tickets are out. */
    if (rj_period_at(board, ticket->issued_at) != ticket->period)
        return rj_fail(error, RJ_TICKET_INVALID, "ticket: the board's periods have changed");
    return RJ_OK;
}

static rj_status check_seed(const rj_secret *secret, const rj_board *board, const rj_entry *entry,
                            uint64_t seed, int64_t *period, rj_error *error)
{
    if (board->seed_rule == RJ_SEED_FIXED && seed != board->seed)
        return rj_fail(error, RJ_WRONG_SEED,
                       "seed: the board %s is played on %" PRIu64 ", not on %" PRIu64, board->id,
                       board->seed, seed);
    if (board->seed_rule != RJ_SEED_PERIOD)
        return RJ_OK;
    if (entry->has_ticket
            ? seed == rj_period_seed(secret, board, *period)
            : entry->has_seed &&
                  (rj_period_of_seed(secret, board, seed, entry->received_at, period) ||
                   rj_period_of_seed(secret, board, seed, entry->settled_at, period)))
        return RJ_OK;
    return rj_fail(error, RJ_WRONG_SEED,
                   "seed: the board %s needs the seed of a period that still takes runs: see "
                   "`current.seed` at GET /v1/boards/%s",
                   board->id, board->id);
}

rj_status rj_entry_check(const rj_secret *secret, const rj_board *board, const rj_spec *spec,
                         const rj_entry *entry, const rj_ticket *ticket, const rj_replay *replay,
                         int64_t *period, rj_error *error)
{
    if (strcmp(spec->id, board->game) != 0)
        return rj_fail(error, RJ_WRONG_GAME, "game: the board %s is for %s", board->id,
                       board->game);
    if (!rj_board_takes_version(board, spec->version))
        return refuse_version(board, spec->version, error);
    if (replay->inputs.layout.players != board->players)
        return rj_fail(error, RJ_WRONG_PLAYERS, "players: the board %s is for %u, not for %u",
                       board->id, board->players, replay->inputs.layout.players);

    rj_status status = check_start(board, spec, &replay->start, error);
    if (status == RJ_OK && entry->has_ticket)
        status = check_ticket(board, entry, ticket, replay->seed, error);
    else if (status == RJ_OK && needs_ticket(board))
        status =
            rj_fail(error, RJ_TICKET_REQUIRED,
                    "ticket: get one from POST /v1/boards/%s/tickets before playing", board->id);
    *period = ticket ? ticket->period : rj_period_at(board, entry->received_at);
    if (status == RJ_OK)
        status = check_seed(secret, board, entry, replay->seed, period, error);
    return status;
}
