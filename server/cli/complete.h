/* `tiltyard --complete WORD...`, for the scripts in deploy/completion. It reads the commands' own help, so
 * the shells need no lists of their own. */
#pragma once

/* `words` follow the program's name; the last is the one being typed, and may be empty. Prints each word that
 * it could become, a tab and a description. If it prints nothing, the shell offers files. */
void cli_complete(int count, char **words);
