#include "tests/fuzz/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    FILE *real;
    char *text;
    size_t size;
} diversion;

static diversion output, complaints;

char *fuzz_file(fuzz_input bytes)
{
    static int descriptor;
    static char path[32];
    if (!*path) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    FUZZ_CHECK(ftruncate(descriptor, 0) == 0 &&
               pwrite(descriptor, bytes.bytes, bytes.size, 0) == (ssize_t)bytes.size);
    return path;
}

/* glibc lets a program assign to its standard streams. The sanitizers write to the descriptors. */
static void divert(FILE **stream, diversion *to)
{
    to->real = *stream;
    *stream = open_memstream(&to->text, &to->size);
}

static void restore(FILE **stream, const diversion *from)
{
    fclose(*stream);
    *stream = from->real;
}

void fuzz_begin_command(void)
{
    divert(&stdout, &output);
    divert(&stderr, &complaints);
}

server_status fuzz_end_command(server_status status, bool json)
{
    restore(&stdout, &output);
    restore(&stderr, &complaints);
    FUZZ_CHECK(status == SERVER_DONE || complaints.size > 0);
    /* With memory to spare, these mean that a value could not be printed. */
    FUZZ_CHECK_WITH(strcmp(complaints.text, "tiltyard: out of memory\n") != 0 &&
                        strcmp(complaints.text, "tiltyard: cannot write the output\n") != 0,
                    complaints.text);
    for (char *rest = output.text, *line; json && (line = strsep(&rest, "\n")) && *line;) {
        json_t *value = json_loads(line, JSON_ALLOW_NUL, NULL);
        FUZZ_CHECK_WITH(value, line);
        json_decref(value);
    }
    /* A file from a stranger must not be able to command the terminal. */
    FUZZ_CHECK(!memchr(output.text, '\x1b', output.size) &&
               !memchr(complaints.text, '\x1b', complaints.size));
    free(output.text);
    free(complaints.text);
    return status;
}

server_status fuzz_run_command(const cli_command *command, char **arguments)
{
    int count = 0;
    bool json = false;
    for (; arguments[count]; count++)
        json |= strcmp(arguments[count], "--json") == 0;
    optind = 0;
    fuzz_begin_command();
    return fuzz_end_command(command->run(count, arguments), json);
}
