#ifndef RJ_LIBRARY_HOST_H
#define RJ_LIBRARY_HOST_H

/* Each loads `library`, plays the runs that arrive, and gives an exit status. For the first, each
 * packet on the channel brings a stream. For the second, the channel is the stream: see rewind.h.
 */
int rj_library_host_fork(const char *library);
int rj_library_host_rewind(const char *library);

#endif
