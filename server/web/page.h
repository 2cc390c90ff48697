/* The files of the browser page, compiled in from server/web/page. */
#pragma once

#include "sim/content/text.h"

extern const sim_embedded_file web_page_files[]; /* Ends with a NULL name. */
