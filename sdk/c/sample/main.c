/* The terminal: keys in, characters out, and the leaderboard. The rules are in lander.c. */
#define RUNJUDGE_IMPLEMENTATION
#include "runjudge.h"

#include "lander.h"

#include <poll.h>
#include <termios.h>

#define SERVER "http://127.0.0.1:8080" /* RUNJUDGE_URL overrides it */

/* Draws, then waits a thirtieth of a second. */
static void show(const lander *game)
{
    printf("\033[H\033[JFuel %d  Speed %d (land under %d)  Height %d m\n"
           "0-9: throttle (4 hovers)  A, D: sideways  P: pause  Q: quit\n",
           game->fuel, (int)rj_core_stat(game, 1), LANDER_SAFE_SPEED, game->y / 1000);
    for (int row = LANDER_HEIGHT / 2500; row >= 0; row--) {
        if (row == game->y / 2500)
            printf("%*c", game->x / 1000 + 1, 'A');
        else if (row + 1 == game->y / 2500 && game->burn > 0)
            printf("%*c", game->x / 1000 + 1, game->burn > 4 ? 'V' : '\'');
        putchar('\n');
    }
    for (int x = 0; x <= LANDER_WIDTH; x += 1000)
        putchar(abs(x - game->pad) <= LANDER_PAD_REACH ? '=' : '^');
    putchar('\n');
    poll(NULL, 0, 33);
}

static int32_t record(runjudge_client *client, runjudge_recorder *recorder, lander *game)
{
    int32_t outcome = RJ_CORE_PLAYING, throttle = 0;
    for (char key = 0; outcome == RJ_CORE_PLAYING && key != 'q' && key != '\003'; show(game)) {
        if (read(STDIN_FILENO, &key, 1) != 1)
            key = 0;
        if (key >= '0' && key <= '9')
            throttle = key - '0';
        if (key == 'p')
            recorder->paused = !recorder->paused;
        int32_t lanes[RUNJUDGE_MAX_LANES] = {
            (key == 'a') * LANDER_LEFT + (key == 'd') * LANDER_RIGHT, throttle};
        if (runjudge_record(recorder, lanes)) {
            outcome = rj_core_step(game, lanes);
            if (runjudge_hash_due(recorder))
                runjudge_add_hash(recorder, rj_core_hash(game));
        }
        runjudge_seal(client, recorder);
    }
    return outcome;
}

static void print_entries(const char *page)
{
    const char *entry = runjudge_json_first(runjudge_json_get(page, "entries"));
    for (char name[160]; entry; entry = runjudge_json_next(entry)) {
        const char *player = runjudge_json_get(entry, "player");
        printf("%4d. %6d  %s\n", (int)runjudge_json_number(runjudge_json_get(entry, "rank"), 0),
               (int)runjudge_json_number(runjudge_json_get(entry, "value"), 0),
               runjudge_json_text(runjudge_json_get(player, "name"), name, sizeof name));
    }
}

static void submit(runjudge_client *client, const char *board, const char *replay)
{
    char status[16];
    const runjudge_reply *reply = runjudge_submit(client, board, replay);
    if (!reply->ok) {
        printf("%s%s\n", reply->queued ? "Saved for later. " : "", reply->detail);
        return;
    }
    runjudge_json_text(runjudge_json_get(reply->body, "status"), status, sizeof status);
    printf("Your run is %s.\n", status);
    print_entries(runjudge_around_me(client, board, 9)->body);
}

static void play(runjudge_client *client, const char *manifest, const char *board,
                 const struct termios *terminal)
{
    runjudge_setup setup = runjudge_default_setup(manifest);
    runjudge_recorder recorder;
    runjudge_flush(client, NULL, NULL);
    runjudge_ticket(client, board, &setup);
    if (!runjudge_recorder_open(&recorder, manifest, &setup)) {
        puts("game.json is not a manifest.");
        return;
    }
    lander game = {0};
    rj_core_init(&game, setup.seed, setup.players, setup.start);

    struct termios raw = *terminal;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    raw.c_cc[VMIN] = raw.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    int32_t outcome = record(client, &recorder, &game);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, terminal);

    char *replay = runjudge_replay(&recorder, rj_core_score(&game), "packed");
    if (outcome == RJ_CORE_WON)
        submit(client, board, replay);
    else
        puts("No landing this time.");
    free(replay);
    runjudge_recorder_close(&recorder);
}

static void watch(runjudge_client *client, const char *manifest, const char *board)
{
    char run[96];
    const runjudge_reply *reply = runjudge_entries(client, board, "limit=1");
    const char *best = runjudge_json_first(runjudge_json_get(reply->body, "entries"));
    runjudge_json_text(runjudge_json_get(best, "run"), run, sizeof run);
    if (best)
        reply = runjudge_download(client, run);
    runjudge_playback playback;
    if (!runjudge_playback_open(&playback, manifest, reply->body)) {
        puts(reply->ok ? "Nobody has landed yet." : reply->detail);
        return;
    }
    lander game = {0};
    rj_core_init(&game, playback.setup.seed, playback.setup.players, playback.setup.start);
    for (const int32_t *lanes; (lanes = runjudge_next(&playback)); show(&game))
        rj_core_step(&game, lanes);
}

static bool show_address(const char *url, const char *check, bool first, void *context)
{
    (void)context;
    if (first)
        printf("Open this in a browser, which should show %s:\n%s\n", check, url);
    return true;
}

/* Without a code, this shows one for another device. */
static void link_devices(runjudge_client *client, const char *code)
{
    char shown[16];
    const runjudge_reply *reply = code ? runjudge_link(client, code) : runjudge_link_code(client);
    runjudge_json_text(runjudge_json_get(reply->body, "code"), shown, sizeof shown);
    if (reply->ok && !code)
        printf("On your other device: --link %s\n", shown);
    else
        puts(reply->ok ? "Signed in." : reply->detail);
}

static void sign_in(runjudge_client *client, const char *provider)
{
    const runjudge_reply *reply = runjudge_sign_in(client, provider, show_address, NULL);
    puts(reply->ok ? "Signed in." : reply->detail);
}

int main(int argc, char **argv)
{
    struct termios terminal;
    runjudge_client client;
    char board[128], folder[1024];
    const char *url = getenv("RUNJUDGE_URL"), *home = getenv("HOME");
    char *manifest = runjudge_read_file("game.json");
    runjudge_json_text(runjudge_json_get(manifest, "id"), board, sizeof board);
    snprintf(folder, sizeof folder, "%s/.%s", home ? home : ".", board);
    if (argc < 2 || !manifest || tcgetattr(STDIN_FILENO, &terminal) != 0 ||
        !runjudge_client_open(&client, url ? url : SERVER, folder,
                              argv[1][0] == '-' ? "" : argv[1])) {
        fputs("usage, in a terminal, beside game.json: "
              "./lander NAME | --watch | --link [CODE] | --sign-in PROVIDER\n",
              stderr);
        free(manifest);
        return 2;
    }
    if (strcmp(argv[1], "--watch") == 0)
        watch(&client, manifest, board);
    else if (strcmp(argv[1], "--link") == 0)
        link_devices(&client, argv[2]);
    else if (strcmp(argv[1], "--sign-in") == 0)
        sign_in(&client, argc > 2 ? argv[2] : "");
    else
        play(&client, manifest, board, &terminal);
    runjudge_client_close(&client);
    free(manifest);
    return 0;
}
