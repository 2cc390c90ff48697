/* Native clients of the server in lobby.h, which an input drives. They check everything that they are sent.
 */
#pragma once

#include "protocol/messages.h"
#include "tests/fuzz/fuzz.h"

enum { FUZZ_CLIENTS = 4 };

/* Connects the client first, if need be. False if the message was refused, which must change nothing. */
bool fuzz_client_send(int client, const proto_msg *msg);

/* Each seat that is missing its player is resumed, while there are clients for it. */
void fuzz_clients_resume(void);

/* One client does one thing. */
void fuzz_client_step(fuzz_input *input);

/* For when the lobby has shut down, and so has closed them all. */
void fuzz_clients_leave(void);
