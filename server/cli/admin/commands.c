#include "server/cli/admin/admin.h"

#include <stdint.h>

/* clang-format off */
#define JSON {"json", NULL, "print the server's reply in place of a table"}
#define CSV {"csv", NULL, "print CSV"}
#define REASON {"reason", "TEXT", "for the audit log"}
#define BOARD {"board", "BOARD", "only this board's"}
#define PLAYER {"player", "PLAYER", "only this player's"}
#define POSTER {"run", "RUN", "of the guests of that name, only whoever sent this run"}
#define PREVIEW {"preview", "JOB", "change runs only as that job showed"}
#define PAGES {"limit", "N", "how many on a page"}, {"cursor", "CURSOR", "where to go on from"}, \
              {"all", NULL, "go through every page"}

static const rj_option none[] = {{0}};
static const rj_option plain[] = {JSON, {0}};
static const rj_option reasoned[] = {REASON, JSON, {0}};
static const rj_option settings[] = {
    {"file", "FILE", "a JSON object of settings, which NAME=VALUE overrides"}, JSON, {0}};
static const rj_option board_settings[] = {
    {"file", "FILE", "a JSON object of settings, which NAME=VALUE overrides"},
    {"delete-runs", NULL, "go ahead, though a lower keep deletes runs"}, JSON, {0}};
static const rj_option boards[] = {
    {"game", "GAME", "only this game's"}, {"levels", "ID", "only the boards ID-N"},
    {"search", "WORDS", "only those with these in their id or title"}, PAGES, JSON, {0}};
static const rj_option runs[] = {
    {"status", "STATUS", "pending, accepted, held, rejected, failed or removed"},
    {"flag", "CODE", "only those with this flag"}, BOARD, PLAYER, PAGES, CSV, JSON, {0}};
static const rj_option replay[] = {{"encoding", "E", "in place of the uploaded one"}, JSON, {0}};
static const rj_option queue[] = {BOARD, PAGES, CSV, JSON, {0}};
static const rj_option rejections[] = {BOARD, JSON, {0}};
static const rj_option retries[] = {
    {"status", "STATUS", "rejected, which is the default, or failed"}, BOARD,
    {"version", "VERSION", "only this version's"}, {"code", "CODE", "only those refused with this"},
    REASON, {"cursor", "CURSOR", "where to go on from"},
    {"all", NULL, "go on until none is left"}, JSON, {0}};
static const rj_option players[] = {
    {"search", "TEXT", "find by id, external id or a part of the name"},
    {"name", "NAME", "find by the whole name"}, {"external-id", "ID", "find by your backend's id"},
    PAGES, JSON, {0}};
static const rj_option vouch[] = {{"name", "NAME", "needed for a new player"}, JSON, {0}};
static const rj_option edit_player[] = {
    {"name", "NAME", "a new name; they cannot take the old one again"},
    {"external-id", "ID", "your backend's id for them, or '' for none"}, REASON, JSON, {0}};
static const rj_option merge[] = {
    {"from", "PLAYER", "the player who goes, and whose runs and devices move"}, REASON, JSON, {0}};
static const rj_option sign_out[] = {
    {"device", "ID", "only this one, of those that `admin player` lists"}, REASON, JSON, {0}};
static const rj_option ban[] = {POSTER, REASON, JSON, {0}};
static const rj_option erase[] = {
    POSTER, {"everybody", NULL, "go ahead, though several people have posted as this guest"},
    REASON, JSON, {0}};
static const rj_option identity[] = {{"provider", "ID", "whose account to remove"}, REASON, JSON, {0}};
static const rj_option words[] = {
    {"words", "LIST", "refused anywhere in a name; one on a line, or with commas"},
    {"whole-words", "LIST", "refused only as words of their own"}, JSON, {0}};
static const rj_option key[] = {
    {"role", "ROLE", "owner, moderator, publisher, backend or metrics"}, JSON, {0}};
static const rj_option reverify[] = {
    {"version", "VERSION", "play the runs under this version of the game"},
    {"apply", NULL, "change the verdicts; without it, only list what would change"},
    PREVIEW, JSON, {0}};
static const rj_option release[] = {
    {"runs", "CHOICE", "keep, rescore or afresh; without it, only list what would change"},
    {"board", "ID", "only this board, or these levels"}, PREVIEW, JSON, {0}};
static const rj_option reload[] = {
    {"accept-changes", NULL, "take versions whose files have changed"}, JSON, {0}};
static const rj_option paged[] = {PAGES, JSON, {0}};
static const rj_option forced[] = {{"force", NULL, "even though it has runs"}, JSON, {0}};
static const rj_option audit[] = {
    {"actor", "NAME", "only what this key did; or admin, server or player"},
    {"action", "ACTION", "only this one, such as ban or board_saved"},
    {"run", "RUN", "only this run's"}, BOARD, PLAYER, PAGES, CSV, JSON, {0}};

#define COMMAND(word, words, least, most, flags, text)                                             \
    {.name = "admin " word, .arguments = (words), .summary = (text), .min_arguments = (least),     \
     .max_arguments = (most), .uses = RJ_USES_CLIENT, .options = (flags), .run = rj_admin_run}
#define NONE(word, flags, text) COMMAND(word, "", 0, 0, flags, text)
#define ONE(word, argument, flags, text) COMMAND(word, argument, 1, 1, flags, text)
#define MANY(word, argument, text) COMMAND(word, argument " NAME=VALUE...", 1, SIZE_MAX, settings, text)
#define EDIT(word, argument, text)                                                                 \
    COMMAND(word, argument " NAME=VALUE...", 1, SIZE_MAX, board_settings, text)
#define DECISION(word, text)                                                                       \
    {ONE(word, "RUN", reasoned, text), "POST", "/v1/admin/runs/*/decision", NULL, RJ_ADMIN_DECISION}

static const rj_admin_command commands[] = {
    {NONE("boards", boards, "List the boards"), "GET", "/v1/boards", NULL, RJ_ADMIN_PLAIN},
    {ONE("board", "BOARD", plain, "Show a board's settings"),
     "GET", "/v1/boards/*", NULL, RJ_ADMIN_PLAIN},
    {EDIT("put-board", "BOARD", "Create a board, or replace its settings"),
     "PUT", "/v1/admin/boards/*", NULL, RJ_ADMIN_BOARD},
    {EDIT("edit-board", "BOARD", "Change some of a board's settings"),
     "PATCH", "/v1/admin/boards/*", NULL, RJ_ADMIN_BOARD},
    {ONE("delete-board", "BOARD", plain, "Delete a board and its runs"),
     "DELETE", "/v1/admin/boards/*", NULL, RJ_ADMIN_PLAIN},
    {MANY("put-levels", "ID", "Create a board ID-N for each value of the start value each=NAME"),
     "PUT", "/v1/admin/levels/*", NULL, RJ_ADMIN_BOARD},
    {EDIT("edit-levels", "ID", "Change some settings of all the boards ID-N"),
     "PATCH", "/v1/admin/levels/*", NULL, RJ_ADMIN_BOARD},
    {ONE("delete-levels", "ID", plain, "Delete all the boards ID-N and their runs"),
     "DELETE", "/v1/admin/levels/*", NULL, RJ_ADMIN_PLAIN},
    {ONE("entries", "PLAYER", boards, "List a player's place on each board"),
     "GET", "/v1/players/*/entries", NULL, RJ_ADMIN_PLAIN},

    {NONE("runs", runs, "List runs, newest first"), "GET", "/v1/admin/runs", NULL, RJ_ADMIN_PLAIN},
    {ONE("run", "RUN", plain, "Show a run with its flags and history"),
     "GET", "/v1/admin/runs/*", NULL, RJ_ADMIN_PLAIN},
    {ONE("replay", "RUN", replay, "Print any run's replay"),
     "GET", "/v1/admin/runs/*/replay", NULL, RJ_ADMIN_DOWNLOAD},
    {ONE("file", "RUN", none, "Print any run's replay file, of a game that has its own"),
     "GET", "/v1/admin/runs/*/file", NULL, RJ_ADMIN_BYTES},
    {NONE("queue", queue, "List the runs that wait for a decision, worst first"),
     "GET", "/v1/admin/queue", NULL, RJ_ADMIN_PLAIN},
    DECISION("approve", "Accept a held or flagged run, or a duplicate"),
    DECISION("hold", "Take a run off its board until it is approved"),
    DECISION("remove", "Take a run off its board"),
    DECISION("restore", "Bring a removed run back as it was"),
    DECISION("retry", "Play a failed or rejected run again"),
    {NONE("retry-all", retries, "Play many rejected or failed runs again"),
     "POST", "/v1/admin/retries", NULL, RJ_ADMIN_PLAIN},
    {NONE("rejections", rejections, "Count rejected runs and refused uploads, by cause"),
     "GET", "/v1/admin/rejections", NULL, RJ_ADMIN_PLAIN},

    {NONE("players", players, "List or find players"),
     "GET", "/v1/admin/players", NULL, RJ_ADMIN_PLAIN},
    {ONE("player", "PLAYER", plain, "Show a player"),
     "GET", "/v1/admin/players/*", NULL, RJ_ADMIN_PLAIN},
    {ONE("vouch", "EXTERNAL_ID", vouch, "Get a token for a player whom your backend knows"),
     "POST", "/v1/admin/players", "external_id", RJ_ADMIN_PLAIN},
    {ONE("edit-player", "PLAYER", edit_player, "Rename a player, or link an external id"),
     "PATCH", "/v1/admin/players/*", NULL, RJ_ADMIN_PLAIN},
    {ONE("merge", "PLAYER", merge, "Give a player all that another has, for good"),
     "POST", "/v1/admin/players/*/merge", NULL, RJ_ADMIN_PLAIN},
    {ONE("link-code", "PLAYER", reasoned, "Make a code that signs a device in as a player"),
     "POST", "/v1/admin/players/*/link-codes", NULL, RJ_ADMIN_PLAIN},
    {ONE("sign-out", "PLAYER", sign_out, "End all of a player's tokens and codes"),
     "DELETE", "/v1/admin/players/*/tokens", NULL, RJ_ADMIN_PLAIN},
    {ONE("remove-identity", "PLAYER", identity, "Take a provider's account from a player"),
     "DELETE", "/v1/admin/players/*/identities", NULL, RJ_ADMIN_PLAIN},
    {ONE("player-data", "PLAYER", plain, "Print all that is stored about a player"),
     "GET", "/v1/admin/players/*/data", NULL, RJ_ADMIN_DOWNLOAD},
    {ONE("ban", "PLAYER", ban, "Hide a player's runs and refuse new ones"),
     "POST", "/v1/admin/players/*/ban", NULL, RJ_ADMIN_PLAIN},
    {ONE("unban", "PLAYER", ban, "Lift a ban"),
     "POST", "/v1/admin/players/*/unban", NULL, RJ_ADMIN_PLAIN},
    {ONE("erase", "PLAYER", erase, "Delete a player and all their runs, for good"),
     "DELETE", "/v1/admin/players/*", NULL, RJ_ADMIN_PLAIN},

    {NONE("words", plain, "Show the words that are refused in names"),
     "GET", "/v1/admin/refused-words", NULL, RJ_ADMIN_PLAIN},
    {NONE("put-words", words, "Replace a list of refused words"),
     "PUT", "/v1/admin/refused-words", NULL, RJ_ADMIN_PLAIN},
    {NONE("providers", plain, "List the services that players sign in with"),
     "GET", "/v1/admin/providers", NULL, RJ_ADMIN_PLAIN},
    {MANY("put-provider", "PROVIDER", "Set up such a service, or replace its settings"),
     "PUT", "/v1/admin/providers/*", NULL, RJ_ADMIN_SETTINGS},
    {ONE("delete-provider", "PROVIDER", plain, "Stop signing in with it"),
     "DELETE", "/v1/admin/providers/*", NULL, RJ_ADMIN_PLAIN},
    {NONE("keys", plain, "List the keys"), "GET", "/v1/admin/keys", NULL, RJ_ADMIN_PLAIN},
    {ONE("add-key", "NAME", key, "Make a key, and show its token once"),
     "POST", "/v1/admin/keys", "name", RJ_ADMIN_PLAIN},
    {ONE("revoke-key", "KEY", plain, "End a key"),
     "DELETE", "/v1/admin/keys/*", NULL, RJ_ADMIN_PLAIN},
    {NONE("whoami", plain, "Show the name and the role of the key in use"),
     "GET", "/v1/admin/me", NULL, RJ_ADMIN_PLAIN},

    {ONE("reverify", "BOARD", reverify, "Play a board's runs again and list what changes"),
     "POST", "/v1/admin/reverify", "board", RJ_ADMIN_JOB},
    {COMMAND("release", "GAME [VERSION]", 1, 2, release, "Move a game's boards to a version"),
     "POST", "/v1/admin/releases", "game", RJ_ADMIN_JOB},
    {NONE("jobs", paged, "List the reverifies and releases, newest first"),
     "GET", "/v1/admin/reverify", NULL, RJ_ADMIN_PLAIN},
    {ONE("job", "JOB", plain, "Follow a reverify or a release, or show one that is done"),
     "GET", "/v1/admin/reverify/*", NULL, RJ_ADMIN_JOB},
    {NONE("games", plain, "List the game versions, and why any cannot be judged"),
     "GET", "/v1/admin/games", NULL, RJ_ADMIN_PLAIN},
    {COMMAND("delete-game", "GAME VERSION", 2, 2, forced, "Delete a published version"),
     "DELETE", "/v1/admin/games/*", NULL, RJ_ADMIN_PLAIN},
    {NONE("reload", reload, "Read the games folder again"),
     "POST", "/v1/admin/games/reload", NULL, RJ_ADMIN_PLAIN},
    {MANY("put-gamejolt", "GAME_ID", "Map a Game Jolt game's tables to boards"),
     "PUT", "/v1/admin/gamejolt/*", NULL, RJ_ADMIN_SETTINGS},
    {ONE("delete-gamejolt", "GAME_ID", plain, "Forget that mapping"),
     "DELETE", "/v1/admin/gamejolt/*", NULL, RJ_ADMIN_PLAIN},
    {NONE("site", plain, "Show the site's title, colour, logo and links"),
     "GET", "/v1/site", NULL, RJ_ADMIN_PLAIN},
    {COMMAND("edit-site", "NAME=VALUE...", 0, SIZE_MAX, settings, "Change some of those"),
     "PATCH", "/v1/admin/site", NULL, RJ_ADMIN_SETTINGS},
    {ONE("put-logo", "FILE", plain, "Make a PNG file the site's logo"),
     "PUT", "/v1/admin/site/logo", NULL, RJ_ADMIN_FILE},
    {NONE("delete-logo", plain, "Take the logo away"),
     "DELETE", "/v1/admin/site/logo", NULL, RJ_ADMIN_PLAIN},
    {NONE("webhooks", plain, "List the webhooks"), "GET", "/v1/admin/webhooks", NULL, RJ_ADMIN_PLAIN},
    {ONE("webhook", "WEBHOOK", plain, "Show a webhook with its secret"),
     "GET", "/v1/admin/webhooks/*", NULL, RJ_ADMIN_PLAIN},
    {MANY("put-webhook", "WEBHOOK", "Create a webhook, or replace its settings"),
     "PUT", "/v1/admin/webhooks/*", NULL, RJ_ADMIN_SETTINGS},
    {ONE("delete-webhook", "WEBHOOK", plain, "Delete a webhook and what it has yet to send"),
     "DELETE", "/v1/admin/webhooks/*", NULL, RJ_ADMIN_PLAIN},
    {ONE("test-webhook", "WEBHOOK", plain, "Send a test message, and show the answer"),
     "POST", "/v1/admin/webhooks/*/test", NULL, RJ_ADMIN_TRIAL},
    {ONE("deliveries", "WEBHOOK", paged, "List a webhook's deliveries, newest first"),
     "GET", "/v1/admin/webhooks/*/deliveries", NULL, RJ_ADMIN_PLAIN},
    {COMMAND("redeliver", "WEBHOOK DELIVERY", 2, 2, plain, "Send a delivery again now"),
     "POST", "/v1/admin/webhooks/*/deliveries", NULL, RJ_ADMIN_PLAIN},
    {NONE("audit", audit, "List who did what, newest first"),
     "GET", "/v1/admin/audit", NULL, RJ_ADMIN_PLAIN},
};
/* clang-format on */

const rj_command *rj_admin_command_at(size_t index)
{
    return index < RJ_COUNT(commands) ? &commands[index].command : NULL;
}
