/* How `packed` turns inputs into decisions. */
#ifndef RJ_MODEL_H
#define RJ_MODEL_H

#include "common/replay/codec.h"
#include "common/replay/coder.h"

/* Each stops, with no error, once the coder has taken more than `max_steps`. */
void rj_model_write(rj_coder *coder, const rj_inputs *inputs, uint32_t max_steps);
/* This one also stops when the coder has run out of data. */
rj_status rj_model_read(rj_coder *coder, rj_sink *sink, uint32_t max_steps);

/* A reader looks four bytes ahead, and a writer ends with one. */
static inline bool rj_coder_starved(const rj_coder *coder)
{
    return coder->next > coder->size + 3;
}

#endif
