/* The files of the operator's page, compiled in from server/admin/page. */
#pragma once

#include "sim/content/text.h"

extern const sim_embedded_file admin_page_files[]; /* Ends with a NULL name. */
