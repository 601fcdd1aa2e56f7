/* The types of provider, and the settings that each takes. */
#include "common/base/text.h"
#include "server/base/json_writer.h"
#include "server/formats/document.h"
#include "server/providers/fetch.h"
#include "server/providers/provider.h"

#include <string.h>

enum {
    OIDC = 1 << RJ_FLOW_OIDC,
    OAUTH2 = 1 << RJ_FLOW_OAUTH2,
    IMPLICIT = 1 << RJ_FLOW_IMPLICIT,
    STEAM = 1 << RJ_FLOW_STEAM,
    CODE = OIDC | OAUTH2,
    BROWSER = CODE | IMPLICIT,
    ALL = BROWSER | STEAM,
};

/* clang-format off */
#define SETTING(name) #name, offsetof(rj_provider, name)
static const struct setting {
    const char *name;
    size_t offset;
    unsigned taken_by, needed_by;
    enum { TEXT, URL, SECRET } kind;
} settings[] = {
    {SETTING(type),          ALL,               ALL,               TEXT},
    {SETTING(title),         ALL,               ALL,               TEXT},
    {SETTING(client_id),     BROWSER,           BROWSER,           TEXT},
    {SETTING(client_secret), CODE,              0,                 SECRET},
    {SETTING(client_auth),   CODE,              0,                 TEXT},
    {SETTING(scope),         BROWSER,           OIDC,              TEXT},
    {SETTING(issuer),        OIDC,              OIDC,              URL},
    {SETTING(authorize_url), BROWSER,           BROWSER,           URL},
    {SETTING(token_url),     CODE,              CODE,              URL},
    {SETTING(user_url),      BROWSER,           OAUTH2 | IMPLICIT, URL},
    {SETTING(id_field),      OAUTH2 | IMPLICIT, OAUTH2 | IMPLICIT, TEXT},
    {SETTING(name_field),    BROWSER,           0,                 TEXT},
    {SETTING(app_id),        STEAM,             STEAM,             TEXT},
    {SETTING(api_key),       STEAM,             STEAM,             SECRET},
    {SETTING(identity),      STEAM,             STEAM,             TEXT},
    {SETTING(api_url),       STEAM,             STEAM,             URL},
};

static const struct type {
    const char *name;
    rj_flow flow;
    bool needs_secret;
    const char *presets[2 * 8]; /* a setting, its value and so on */
} types[] = {
    {"oidc", RJ_FLOW_OIDC, false,
     {"scope", "openid profile", "name_field", "preferred_username,nickname,name"}},
    {"oauth2", RJ_FLOW_OAUTH2, false, {"id_field", "id", "name_field", "username,login,name"}},
    {"discord", RJ_FLOW_OAUTH2, true,
     {"title", "Discord", "scope", "identify", "id_field", "id", "name_field", "global_name,username",
      "authorize_url", "https://discord.com/oauth2/authorize",
      "token_url", "https://discord.com/api/oauth2/token",
      "user_url", "https://discord.com/api/v10/users/@me"}},
    {"google", RJ_FLOW_OIDC, true,
     {"title", "Google", "scope", "openid profile", "name_field", "given_name",
      "issuer", "https://accounts.google.com",
      "authorize_url", "https://accounts.google.com/o/oauth2/v2/auth",
      "token_url", "https://oauth2.googleapis.com/token"}},
    {"itch", RJ_FLOW_IMPLICIT, false,
     {"title", "itch.io", "scope", "profile:me", "id_field", "user.id",
      "name_field", "user.display_name,user.username",
      "authorize_url", "https://itch.io/user/oauth",
      "user_url", "https://api.itch.io/profile"}},
    {"steam", RJ_FLOW_STEAM, false,
     {"title", "Steam", "identity", "runjudge", "api_url", "https://partner.steam-api.com"}},
};
/* clang-format on */

static char *value_of(const rj_provider *provider, const struct setting *setting)
{
    return (char *)provider + setting->offset;
}

static const struct setting *find_setting(const char *name)
{
    for (size_t i = 0; i < RJ_COUNT(settings); i++)
        if (strcmp(settings[i].name, name) == 0)
            return &settings[i];
    return NULL;
}

static bool applies(unsigned flows, const rj_provider *provider)
{
    return flows >> provider->flow & 1;
}

static rj_status read_type(const json_t *document, rj_provider *provider, const struct type **type,
                           rj_error *error)
{
    rj_text_copy(provider->type, sizeof provider->type, provider->id);
    rj_status status =
        rj_field_text(document, "type", provider->type, sizeof provider->type, error);
    for (size_t i = 0; status == RJ_OK && i < RJ_COUNT(types); i++) {
        if (strcasecmp(types[i].name, provider->type) != 0)
            continue;
        *type = &types[i];
        provider->flow = types[i].flow;
        rj_text_copy(provider->type, sizeof provider->type, types[i].name);
        return RJ_OK;
    }
    return rj_fail(error, RJ_INVALID_REQUEST,
                   "type: give oidc, oauth2, discord, google, itch or steam");
}

/* `id` and `redirect_uri` are no settings, but a provider that was fetched has them. */
static rj_status read_given(const json_t *document, rj_provider *provider, rj_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)document, key, value)
    {
        const struct setting *setting = find_setting(key);
        if (json_is_null(value) || strcmp(key, "id") == 0 || strcmp(key, "type") == 0 ||
            strcmp(key, "redirect_uri") == 0)
            continue;
        if (!setting || !applies(setting->taken_by, provider))
            return rj_fail(error, RJ_INVALID_REQUEST, "%.100s: the type %s has no such setting",
                           key, provider->type);
        char *text = value_of(provider, setting);
        rj_status status = rj_value_text(value, key, text, sizeof(rj_provider_text), error);
        if (status != RJ_OK)
            return status;
        rj_text_trim(text);
    }
    return RJ_OK;
}

static rj_status check_url(const char *name, const char *url, rj_error *error)
{
    if (url[0] && !rj_url_is_secure(url))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "%s: \"%.200s\" is not an https:// address. Only localhost may be http://",
                       name, url);
    return RJ_OK;
}

static rj_status check(const rj_provider *provider, rj_error *error)
{
    rj_status status = RJ_OK;
    for (size_t i = 0; status == RJ_OK && i < RJ_COUNT(settings); i++) {
        const char *value = value_of(provider, &settings[i]);
        if (!value[0] && applies(settings[i].needed_by, provider))
            return rj_fail(error, RJ_INVALID_REQUEST, "%s: is required", settings[i].name);
        if (settings[i].kind == URL)
            status = check_url(settings[i].name, value, error);
    }
    if (status == RJ_OK && provider->client_auth[0] && strcmp(provider->client_auth, "post") != 0 &&
        strcmp(provider->client_auth, "basic") != 0)
        return rj_fail(error, RJ_INVALID_REQUEST, "client_auth: give basic or post");
    if (status == RJ_OK && provider->app_id[strspn(provider->app_id, "0123456789")])
        return rj_fail(error, RJ_INVALID_REQUEST, "app_id: must be a whole number");
    return status;
}

static rj_status check_id(const char *id, rj_provider *provider, rj_error *error)
{
    *provider = (rj_provider){.flow = RJ_FLOW_OIDC};
    if (!id[0] || id[strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789-_")] ||
        !rj_text_copy(provider->id, sizeof provider->id, id))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "a provider's id has up to %d small letters, digits, dashes and underscores",
                       RJ_MAX_KEY);
    return RJ_OK;
}

static void preset(const struct type *type, const rj_provider *before, rj_provider *provider)
{
    rj_text_copy(provider->title, sizeof provider->title, provider->id);
    for (const char *const *pair = type->presets; *pair; pair += 2)
        rj_text_copy(value_of(provider, find_setting(pair[0])), sizeof(rj_provider_text), pair[1]);
    for (size_t i = 0;
         before && strcmp(before->type, provider->type) == 0 && i < RJ_COUNT(settings); i++)
        if (settings[i].kind == SECRET)
            memcpy(value_of(provider, &settings[i]), value_of(before, &settings[i]),
                   sizeof(rj_provider_text));
}

rj_status rj_provider_read(const json_t *document, const char *id, const rj_provider *before,
                           rj_provider *provider, rj_error *error)
{
    const struct type *type = NULL;
    rj_status status = check_id(id, provider, error);
    if (status == RJ_OK)
        status = read_type(document, provider, &type, error);
    if (status != RJ_OK)
        return status;
    preset(type, before, provider);
    status = read_given(document, provider, error);
    if (status == RJ_OK && type->needs_secret && !provider->client_secret[0])
        return rj_fail(error, RJ_INVALID_REQUEST, "client_secret: is required");
    if (status == RJ_OK)
        status = check_url("issuer", provider->issuer, error);
    if (status == RJ_OK && provider->issuer[0] &&
        !(provider->authorize_url[0] && provider->token_url[0]))
        status = rj_oauth_discover(provider, error);
    return status == RJ_OK ? check(provider, error) : status;
}

rj_status rj_provider_read_stored(const char *text, const char *id, rj_provider *provider,
                                  rj_error *error)
{
    const struct type *type;
    json_t *document = json_loads(text, 0, NULL);
    rj_status status = document ? check_id(id, provider, error) : rj_fail_memory(error);
    if (status == RJ_OK)
        status = read_type(document, provider, &type, error);
    if (status == RJ_OK)
        status = read_given(document, provider, error);
    if (status == RJ_OK)
        status = check(provider, error);
    json_decref(document);
    return status == RJ_INVALID_REQUEST ? RJ_INTERNAL : status;
}

void rj_provider_write(const rj_provider *provider, bool with_secrets, rj_buffer *out)
{
    for (size_t i = 0; i < RJ_COUNT(settings); i++) {
        const char *value = value_of(provider, &settings[i]);
        if (value[0] && (with_secrets || settings[i].kind != SECRET))
            rj_json_text(out, settings[i].name, value);
    }
}
