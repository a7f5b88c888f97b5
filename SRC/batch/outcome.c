/* outcome.c: the worst status of a call, and the first member that has it. */
#include "batch/state.h"

#include <stdio.h>

void plu_note_member(plu_batch_state *s, int64_t k, plu_status status, const char *message) {
    s->members[k].status = (uint8_t)status;
    if (status == PLU_OK || status < s->outcome || (status == s->outcome && k > s->culprit)) return;
    s->outcome = status;
    s->culprit = k;
    (void)snprintf(s->message, sizeof s->message, "%s", message);
}
