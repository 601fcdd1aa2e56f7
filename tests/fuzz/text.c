/* The short texts of a request: a player's name and a forwarded address. */
#include "tests/fuzz/fuzz.h"

#include "server/http/addresses.h"
#include "server/players/names.h"

static void read_name(const char *text)
{
    rj_player player = {0}, again = {0};
    rj_error error;
    if (rj_name_read(text, "name", 32, &player, &error) != RJ_OK)
        return;
    CHECK(rj_name_read(player.name, "name", 32, &again, &error) == RJ_OK);
    CHECK(strcmp(player.name, again.name) == 0);
}

static void read_addresses(const char *text)
{
    rj_proxies proxies = {0};
    rj_ip peer = {0}, client = {0};
    rj_error error;
    rj_proxies_read(text, &proxies, &error);
    CHECK(proxies.count <= RJ_MAX_PROXIES);
    CHECK(rj_proxies_read("10.0.0.0/8", &proxies, &error) == RJ_OK);
    rj_proxies_follow(&proxies, text, &peer, &client);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    read_name(text);
    read_addresses(text);
    free(text);
    return 0;
}
