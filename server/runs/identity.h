/* The hashes by which a run is recognised when it comes again. They are taken from the frames,
 * never from their text, so no encoding disguises a run. They are stored: never change them. */
#ifndef RJ_IDENTITY_H
#define RJ_IDENTITY_H

#include "server/store/runs.h"

/* Of the version, the seed, the start and the claimed score. */
int64_t rj_identity_claim(const rj_replay *replay);
/* Of the first `frames` frames. */
rj_run_hash rj_identity_inputs(const rj_inputs *inputs, uint32_t frames);

/* Gives the run a fingerprint, if its inputs, cut at the finish, are distinctive enough that two
 * players would not both play them. `hash` is theirs. */
void rj_identity_mark(rj_run *run, const rj_replay *replay, const rj_run_hash *hash);

#endif
