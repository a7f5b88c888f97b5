/* names.c: the public names of the statuses and of this version. */
#include "panellu.h"

const char *plu_status_name(plu_status status) {
    switch (status) {
    case PLU_OK: return "ok";
    case PLU_NEAR_SINGULAR: return "near_singular";
    case PLU_INACCURATE: return "inaccurate";
    case PLU_SINGULAR: return "singular";
    case PLU_ERR_ARG: return "bad_argument";
    case PLU_ERR_FILE: return "bad_file";
    case PLU_ERR_NOMEM: return "out_of_memory";
    case PLU_ERR_DEVICE: return "device_failure";
    case PLU_CANCELLED: return "cancelled";
    }
    return "unknown";
}

const char *plu_version(void) { return PLU_VERSION; }
