/* The two files beside the running program: tiltyard.ini and a log. */
#pragma once

#include <stdio.h>
#include <windows.h>

#include "bridge/sigs/settings.h"

/* Applies tiltyard.ini, in whatever encoding Notepad saved it. A complaint names the file. */
bool windows_read_settings(sigs_settings *settings, bool required, sigs_complaint *complaint);

/* Opens a log for appending, in the temporary folder if the program's own cannot be written. One that has
 * grown large starts afresh. The result may be INVALID_HANDLE_VALUE, which the others accept. */
HANDLE windows_open_log(const wchar_t *name);
void windows_close_log(HANDLE log);

/* Adds a line of UTF-8, with the time before it. Any thread may call it. */
__attribute__((format(__MINGW_PRINTF_FORMAT, 2, 3))) void windows_log(HANDLE log, const char *format, ...);
