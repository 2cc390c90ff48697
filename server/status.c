#include "server/status.h"

#include <stdarg.h>
#include <stdio.h>

server_status server_complain(server_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("tiltyard: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}
