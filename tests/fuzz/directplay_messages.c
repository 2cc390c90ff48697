#include "tests/fuzz/directplay_messages.h"

static const dplay_command commands[] = {
    DPLAY_ENUM_SESSIONS,       DPLAY_ENUM_SESSIONS_REPLY,
    DPLAY_REQUEST_PLAYER_ID,   DPLAY_REQUEST_PLAYER_REPLY,
    DPLAY_ADD_FORWARD_REQUEST, DPLAY_ADD_FORWARD_REPLY,
    DPLAY_PLAYER_TABLE,        DPLAY_CREATE_PLAYER,
    DPLAY_DELETE_PLAYER,       DPLAY_PING,
    DPLAY_PING_REPLY,          DPLAY_GAME_MESSAGE,
};

dplay_buffer fuzz_directplay_message(fuzz_input *input, const dplay_machine *me, uint32_t other, uint32_t key)
{
    dplay_buffer out = {0};
    dplay_command command = FUZZ_PICK(input, commands);
    uint8_t detail = fuzz_byte(input);
    dplay_description session = {.instance = {detail % 2}, .key = key, .players = detail % 3, .name = "Game"};
    uint32_t result = detail % 4 == 1 ? DPLAY_NO_NEW_PLAYERS : 0;
    switch (command) {
    case DPLAY_ENUM_SESSIONS:
        dplay_write_search(&out, me);
        break;
    case DPLAY_ENUM_SESSIONS_REPLY:
        dplay_write_search_reply(&out, me, &session);
        break;
    case DPLAY_REQUEST_PLAYER_ID:
        dplay_write_id_request(&out, me, detail % 2);
        break;
    case DPLAY_REQUEST_PLAYER_REPLY:
        dplay_write_id_reply(&out, me, other + detail / 4, result);
        break;
    case DPLAY_ADD_FORWARD_REQUEST:
        dplay_write_forward_request(&out, me, key);
        break;
    case DPLAY_ADD_FORWARD_REPLY:
        dplay_write_forward_refusal(&out, me, result);
        break;
    case DPLAY_PLAYER_TABLE:
        dplay_write_player_table(&out, me, &session, &(dplay_machine){me->tcp_port, me->udp_port, other, 0},
                                 1);
        break;
    case DPLAY_CREATE_PLAYER:
        dplay_write_create_player(&out, me);
        break;
    case DPLAY_DELETE_PLAYER:
        dplay_write_delete_player(&out, me, detail % 2 ? me->system_id : me->player_id);
        break;
    case DPLAY_GAME_MESSAGE:
        dplay_write_game_message(&out, me, detail % 2 ? other : DPLAY_EVERYONE,
                                 (uint8_t[DPLAY_MAX_FRAME]){detail}, detail);
        break;
    default:
        dplay_write_ping(&out, me, command, detail);
    }
    return out;
}
