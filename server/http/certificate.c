/* The certificate for HTTPS. libmicrohttpd reads one only as it starts, so each new connection is
 * given the newest here. An older one lasts until its last connection has ended. */
#include "server/http/internal.h"

#include "server/base/files.h"

#include <stdlib.h>

#define PEM_SIZE (1024 * 1024)

static rj_status load(const rj_settings *settings, rj_certificate *certificate, rj_error *error)
{
    const char *chain_file = settings->tls_cert;
    const char *key_file = settings->tls_key ? settings->tls_key : chain_file;
    if (rj_file_read_text(chain_file, PEM_SIZE, &certificate->chain, error) != RJ_OK ||
        rj_file_read_text(key_file, PEM_SIZE, &certificate->key, error) != RJ_OK)
        return RJ_INVALID_REQUEST;
    if (gnutls_certificate_allocate_credentials(&certificate->credentials) < 0)
        return rj_fail_memory(error);
    gnutls_datum_t chain = {(uint8_t *)certificate->chain.data, (unsigned)certificate->chain.size};
    gnutls_datum_t key = {(uint8_t *)certificate->key.data, (unsigned)certificate->key.size};
    int result = gnutls_certificate_set_x509_key_mem(certificate->credentials, &chain, &key,
                                                     GNUTLS_X509_FMT_PEM);
    if (result < 0)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "%s must hold a PEM certificate, and %s its private key with no "
                       "password: %s",
                       chain_file, key_file, gnutls_strerror(result));
    return RJ_OK;
}

rj_status rj_http_read_certificate(rj_http *http, rj_error *error)
{
    rj_certificate *certificate = calloc(1, sizeof *certificate);
    if (!certificate)
        return rj_fail_memory(error);
    certificate->references = 1;
    rj_status status = load(http->settings, certificate, error);
    if (status == RJ_OK)
        certificate = atomic_exchange(&http->next_certificate, certificate);
    rj_certificate_release(certificate);
    return status;
}

rj_certificate *rj_certificate_newest(rj_http *http)
{
    rj_certificate *newer = atomic_exchange(&http->next_certificate, NULL);
    if (newer) {
        rj_certificate_release(http->certificate);
        http->certificate = newer;
    }
    return http->certificate;
}

void rj_certificate_give(rj_connection *connection)
{
    connection->session =
        MHD_get_connection_info(connection->handle, MHD_CONNECTION_INFO_GNUTLS_SESSION)
            ->tls_session;
    connection->certificate = rj_certificate_newest(connection->http);
    connection->certificate->references++;
    gnutls_credentials_set(connection->session, GNUTLS_CRD_CERTIFICATE,
                           connection->certificate->credentials);
}

void rj_certificate_release(rj_certificate *certificate)
{
    if (!certificate || --certificate->references > 0)
        return;
    if (certificate->credentials)
        gnutls_certificate_free_credentials(certificate->credentials);
    rj_buffer_free(&certificate->chain);
    rj_buffer_free(&certificate->key);
    free(certificate);
}
