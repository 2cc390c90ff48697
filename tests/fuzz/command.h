/* Running the program's own commands on an input, within this process. */
#pragma once

#include "server/cli/cli.h"
#include "tests/fuzz/fuzz.h"

/* The path of a file in memory that holds `bytes` until the next call. */
char *fuzz_file(fuzz_input bytes);

/* Keeps what is printed from here until fuzz_end_command(). */
void fuzz_begin_command(void);

/* Checks that a failure was explained. If `json`, checks that each line of standard output is JSON. */
server_status fuzz_end_command(server_status status, bool json);

/* Both of those round a command. `arguments` begin with its name, and end with NULL. */
server_status fuzz_run_command(const cli_command *command, char **arguments);
#define FUZZ_COMMAND(command, ...) \
    fuzz_run_command(&(command), (char *[]){(char *)(command).name, __VA_ARGS__, NULL})
