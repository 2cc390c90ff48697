#include "bridge/directplay/bytes.h"
#include "bridge/directplay/layout.h"

#include <string.h>

typedef struct {
    const uint8_t *bytes;
    size_t size, at;
    bool failed; /* Sticky: after one read past the end, every read yields zeros. */
} reader;

static void skip(reader *r, uint64_t count)
{
    if (r->failed || count > r->size - r->at)
        r->failed = true;
    else
        r->at += (size_t)count;
}

static void read_bytes(reader *r, uint8_t *out, size_t count)
{
    skip(r, count);
    if (r->failed)
        memset(out, 0, count);
    else
        memcpy(out, r->bytes + r->at - count, count);
}

/* A little-endian number of 0 to 4 bytes. */
static uint32_t read_number(reader *r, size_t width)
{
    uint8_t bytes[4] = {0};
    read_bytes(r, bytes, width);
    return dplay_le32(bytes);
}

static uint32_t read_word(reader *r)
{
    return read_number(r, 4);
}

static void go_to_offset(reader *r, uint32_t offset)
{
    r->at = DPLAY_ENVELOPE_SIZE;
    skip(r, offset);
}

/* Reads two-byte units up to a zero one, and keeps what fits in `size` bytes. Zero bytes are left out, so
 * true UTF-16 from another DirectPlay is legible too. */
static void read_text(reader *r, char *text, size_t size)
{
    size_t length = 0;
    for (uint32_t unit; (unit = read_number(r, 2)) != 0;)
        for (; unit; unit >>= 8)
            if ((unit & 0xff) && length + 1 < size)
                text[length++] = (char)(unit & 0xff);
    text[length] = '\0';
}

static void skip_text(reader *r)
{
    char nothing[1];
    read_text(r, nothing, sizeof nothing);
}

static uint16_t read_port(reader *r)
{
    uint8_t address[DPLAY_SOCKET_ADDRESS_SIZE];
    read_bytes(r, address, sizeof address);
    return dplay_be16(address + 2);
}

static void read_address_block(reader *r, uint32_t size, dplay_machine *machine)
{
    if (size >= DPLAY_ADDRESS_BLOCK_SIZE) {
        machine->tcp_port = read_port(r);
        machine->udp_port = read_port(r);
        size -= DPLAY_ADDRESS_BLOCK_SIZE;
    }
    skip(r, size);
}

static void read_application(reader *r, dplay_message *message)
{
    uint8_t application[DPLAY_GUID_SIZE];
    read_bytes(r, application, sizeof application);
    message->other_game = memcmp(application, dplay_application, sizeof application) != 0;
}

static void read_description(reader *r, dplay_message *message)
{
    skip(r, 8); /* Size, flags. */
    read_bytes(r, message->session.instance, DPLAY_GUID_SIZE);
    read_application(r, message);
    skip(r, 4); /* Most players. */
    message->session.players = read_word(r);
    skip(r, 8);
    message->session.key = read_word(r);
    skip(r, 20);
}

static void read_session_name(reader *r, uint32_t offset, dplay_message *message)
{
    if (offset == 0)
        return;
    go_to_offset(r, offset);
    read_text(r, message->session.name, sizeof message->session.name);
}

static void read_search(reader *r, dplay_message *message)
{
    read_application(r, message);
    uint32_t password_offset = read_word(r);
    skip(r, 4); /* Flags. */
    if (password_offset) {
        go_to_offset(r, password_offset);
        skip_text(r);
    }
}

static void read_search_reply(reader *r, dplay_message *message)
{
    read_description(r, message);
    read_session_name(r, read_word(r), message);
}

static void read_id_request(reader *r, dplay_message *message)
{
    message->for_system = read_word(r) & DPLAY_IS_SYSTEM;
}

static void read_result(reader *r, dplay_message *message)
{
    message->result = read_word(r);
}

static void read_id_reply(reader *r, dplay_message *message)
{
    message->id = read_word(r);
    skip(r, 32);
    read_result(r, message);
}

static void read_subject(reader *r, dplay_message *message)
{
    skip(r, 4);
    message->id = read_word(r);
    skip(r, 4);
}

static void read_packed_player(reader *r, dplay_message *message)
{
    size_t start = r->at;
    uint32_t size = read_word(r);
    skip(r, 4); /* Flags. */
    uint32_t id = read_word(r);
    uint64_t names_size = read_word(r);
    names_size += read_word(r);
    uint32_t address_size = read_word(r);
    uint32_t data_size = read_word(r);
    skip(r, 4); /* Group members. */
    message->owner = read_word(r);
    skip(r, 12); /* Fixed size, dialect, parent. */
    skip(r, names_size);
    dplay_machine machine = {0};
    read_address_block(r, address_size, &machine);
    message->udp_port = machine.udp_port;
    skip(r, data_size);
    if (id != message->id || size > r->size - start || size < r->at - start)
        r->failed = true;
}

static void read_announced_player(reader *r, dplay_message *message)
{
    read_subject(r, message);
    uint32_t player_offset = read_word(r);
    uint32_t password_offset = read_word(r);
    go_to_offset(r, player_offset);
    read_packed_player(r, message);
    if (password_offset)
        go_to_offset(r, password_offset);
}

static void read_forward_request(reader *r, dplay_message *message)
{
    read_announced_player(r, message);
    skip_text(r);
    message->key = read_word(r);
}

static void read_ping(reader *r, dplay_message *message)
{
    message->id = read_word(r);
    message->clock = read_word(r);
}

static uint32_t read_row_count(reader *r, uint32_t mask, int shift)
{
    static const size_t widths[] = {0, 1, 2, 4};
    return read_number(r, widths[mask >> shift & 3]);
}

/* Returns the row's flags. A system player's row gives `machine` no player id. */
static uint32_t read_row(reader *r, dplay_machine *machine)
{
    skip(r, 4);
    uint32_t flags = read_word(r);
    uint32_t id = read_word(r);
    uint32_t mask = read_word(r);
    uint32_t dialect_or_owner = read_word(r);
    *machine = flags & DPLAY_IS_SYSTEM ? (dplay_machine){.system_id = id}
                                       : (dplay_machine){.system_id = dialect_or_owner, .player_id = id};
    if (mask & DPLAY_ROW_SHORT_NAME)
        skip_text(r);
    if (mask & DPLAY_ROW_LONG_NAME)
        skip_text(r);
    skip(r, read_row_count(r, mask, DPLAY_ROW_DATA_SHIFT));
    read_address_block(r, read_row_count(r, mask, DPLAY_ROW_ADDRESS_SHIFT), machine);
    skip(r, 4ULL * read_row_count(r, mask, DPLAY_ROW_MEMBERS_SHIFT));
    skip(r, mask & DPLAY_ROW_PARENT ? 4 : 0);
    skip(r, 4ULL * read_row_count(r, mask, DPLAY_ROW_SHORTCUTS_SHIFT));
    return flags;
}

static void read_player_table(reader *r, dplay_message *message)
{
    uint32_t rows = read_word(r);
    skip(r, 4); /* Groups. */
    uint32_t rows_offset = read_word(r);
    skip(r, 4); /* Shortcuts. */
    uint32_t description_offset = read_word(r);
    uint32_t name_offset = read_word(r);
    go_to_offset(r, description_offset);
    read_description(r, message);
    read_session_name(r, name_offset, message);

    dplay_machine row;
    go_to_offset(r, rows_offset);
    for (uint32_t i = 0; i < rows && !r->failed; i++) {
        uint32_t flags = read_row(r, &row);
        message->machines += flags & DPLAY_IS_SYSTEM;
        if ((flags & DPLAY_IS_SYSTEM) && (flags & DPLAY_IS_HOST))
            message->host = row;
    }
    /* A player's row may come before its machine's. */
    go_to_offset(r, rows_offset);
    for (uint32_t i = 0; i < rows && !r->failed; i++)
        if (!(read_row(r, &row) & DPLAY_IS_SYSTEM) && row.system_id == message->host.system_id)
            message->host.player_id = row.player_id;
}

typedef struct {
    dplay_command command;
    const char *name;
    void (*read_body)(reader *r, dplay_message *message);
} command_entry;

static const command_entry *find_command(dplay_command command)
{
    static const command_entry unknown = {.name = "Unknown"};
    static const command_entry commands[] = {
        {DPLAY_ENUM_SESSIONS_REPLY, "EnumSessionsReply", read_search_reply},
        {DPLAY_ENUM_SESSIONS, "EnumSessions", read_search},
        {DPLAY_REQUEST_PLAYER_ID, "RequestPlayerId", read_id_request},
        {DPLAY_REQUEST_PLAYER_REPLY, "RequestPlayerReply", read_id_reply},
        {DPLAY_CREATE_PLAYER, "CreatePlayer", read_announced_player},
        {DPLAY_DELETE_PLAYER, "DeletePlayer", read_subject},
        {DPLAY_ADD_FORWARD_REQUEST, "AddForwardRequest", read_forward_request},
        {DPLAY_PING, "Ping", read_ping},
        {DPLAY_PING_REPLY, "PingReply", read_ping},
        {DPLAY_YOU_ARE_DEAD, "YouAreDead", NULL},
        {DPLAY_SESSION_DESC_CHANGED, "SessionDescChanged", NULL},
        {DPLAY_ADD_FORWARD_REPLY, "AddForwardReply", read_result},
        {DPLAY_PLAYER_TABLE, "SuperEnumPlayersReply", read_player_table},
        {DPLAY_ADD_FORWARD, "AddForward", read_announced_player},
        {DPLAY_ADD_FORWARD_ACK, "AddForwardAck", NULL},
        {DPLAY_I_AM_NAME_SERVER, "IAmNameServer", NULL},
        {DPLAY_CREATE_PLAYER_VERIFY, "CreatePlayerVerify", read_announced_player},
        {DPLAY_GAME_MESSAGE, "GameMessage", NULL},
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (commands[i].command == command)
            return &commands[i];
    return &unknown;
}

const char *dplay_command_name(dplay_command command)
{
    return find_command(command)->name;
}

size_t dplay_declared_size(const uint8_t first[4])
{
    uint32_t word = dplay_le32(first);
    uint32_t size = word & ((1U << DPLAY_SIZE_BITS) - 1);
    bool valid =
        word >> DPLAY_SIZE_BITS == DPLAY_TOKEN && size >= DPLAY_MIN_MESSAGE && size <= DPLAY_MAX_MESSAGE;
    return valid ? size : 0;
}

const char *dplay_parse(const uint8_t *bytes, size_t size, dplay_message *message)
{
    *message = (dplay_message){0};
    if (size < DPLAY_MIN_MESSAGE || dplay_declared_size(bytes) != size)
        return "it is not a DirectPlay message of the size that it declares";

    reader r = {.bytes = bytes, .size = size, .at = 4};
    message->tcp_port = read_port(&r);
    uint32_t signature_or_sender = read_word(&r);
    if (signature_or_sender != DPLAY_SIGNATURE) {
        message->command = DPLAY_GAME_MESSAGE;
        message->id = signature_or_sender;
        message->to = read_word(&r);
        message->frame = bytes + r.at;
        message->frame_size = size - r.at;
        return NULL;
    }

    message->command = (dplay_command)read_number(&r, 2);
    message->dialect = (uint16_t)read_number(&r, 2);
    if (message->dialect < DPLAY_OLDEST_DIALECT || message->dialect > DPLAY_DIALECT)
        return "its DirectPlay dialect is not one of 9 to 14";
    const command_entry *entry = find_command(message->command);
    if (entry->read_body)
        entry->read_body(&r, message);
    return r.failed ? "a field, offset or text does not fit the message" : NULL;
}
