/* The least that a client does: it joins a room, making it if need be, and leaves.
 *
 *   cc join.c $(pkg-config --cflags --libs tiltyard) -o join && ./join localhost 2460 duel */
#include <protocol/client/client.h>
#include <stdio.h>
#include <stdlib.h>

enum { TIMEOUT_MS = 20000 };

static bool join(proto_client *client, const char *room)
{
    proto_msg request = {.id = PROTO_JOIN_ROOM, .entry = {.create = true}};
    snprintf(request.entry.room, sizeof request.entry.room, "%s", room);
    proto_client_send(client, &request);
    for (const proto_msg *msg; proto_client_receive(client, TIMEOUT_MS, &msg) == PROTO_CLIENT_MESSAGE;) {
        if (msg->id == PROTO_ENTERED) {
            printf("Joined %s in seat %d.\n", msg->entered.room, (int)msg->entered.slot);
            return true;
        }
        if (msg->id == PROTO_ERROR) {
            fprintf(stderr, "%s\n", msg->error.message);
            return false;
        }
    }
    fprintf(stderr, "The server did not answer.\n");
    return false;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: join HOST PORT ROOM\n");
        return EXIT_FAILURE;
    }
    proto_fault fault;
    uint16_t port = (uint16_t)strtoul(argv[2], NULL, 10);
    proto_client *client = proto_client_connect(argv[1], port, "Visitor", TIMEOUT_MS, &fault);
    if (!client) {
        fprintf(stderr, "%s\n", fault.sentence);
        return EXIT_FAILURE;
    }
    bool joined = join(client, argv[3]);
    proto_client_send(client, &(proto_msg){.id = PROTO_LEAVE_ROOM});
    proto_client_close(client);
    return joined ? EXIT_SUCCESS : EXIT_FAILURE;
}
