/* A Windows program that joins a skirmish as the game does, through the system's own DirectPlay, and prints
 * each step up to the start of the battle. It shares no code with the server.
 *
 *     guest.exe NAME SHIELD
 */
#define INITGUID
#include <windows.h>

#include <dplay.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

DEFINE_GUID(lords_of_the_realm, 0x1c8248c0, 0x9772, 0x11cf, 0xb7, 0x4f, 0x00, 0xc0, 0xdf, 0x41, 0x3e, 0xd1);

enum { SEARCH_MS = 500, SEARCH_TRIES = 20, PATIENCE_MS = 30000, HEADER_SIZE = 4, NAME_SIZE = 32 };
enum {
    JOIN = 0x01,
    WELCOME = 0x02,
    SHIELD_REQUEST = 0x05,
    SHIELD_GRANTED = 0x4d,
    GAME_TYPE = 0x54,
    SETUP_ENTER = 0x55,
    GO = 0x57,
    SETUP_STATE = 0x56,
};

static IDirectPlay2A *directplay;
static DPID me;
static BYTE received[260];

static void check(HRESULT result, const char *step)
{
    if (FAILED(result)) {
        printf("%s failed with %08lx\n", step, (unsigned long)result);
        exit(1);
    }
}

static BOOL WINAPI note_session(const DPSESSIONDESC2 *session, DWORD *timeout, DWORD flags, void *found)
{
    (void)timeout;
    if (!(flags & DPESC_TIMEDOUT))
        *(GUID *)found = session->guidInstance;
    return FALSE;
}

static void join_session(void)
{
    IDirectPlay *first_version;
    check(DirectPlayCreate((GUID *)&DPSPGUID_TCPIP, &first_version, NULL), "DirectPlayCreate");
    check(IDirectPlay_QueryInterface(first_version, &IID_IDirectPlay2A, (void **)&directplay),
          "QueryInterface");

    const GUID none = {0};
    DPSESSIONDESC2 session = {.dwSize = sizeof session, .guidApplication = lords_of_the_realm};
    GUID found = none;
    for (int i = 0; i < SEARCH_TRIES && IsEqualGUID(&found, &none); i++)
        check(IDirectPlay2_EnumSessions(directplay, &session, SEARCH_MS, note_session, &found,
                                        DPENUMSESSIONS_AVAILABLE),
              "EnumSessions");
    session.guidInstance = found;
    check(IDirectPlay2_Open(directplay, &session, DPOPEN_JOIN), "Open");
    DPNAME name = {.dwSize = sizeof name, .lpszShortNameA = "Nobleman"};
    check(IDirectPlay2_CreatePlayer(directplay, &me, &name, NULL, NULL, 0, 0), "CreatePlayer");
    puts("joined");
}

static void send_frame(BYTE id, const void *payload, BYTE size)
{
    static BYTE sequence;
    BYTE frame[sizeof received] = {id, size};
    memcpy(frame + HEADER_SIZE, payload, size);
    for (int i = 0; i < size; i++)
        frame[2] += frame[HEADER_SIZE + i];
    for (int copy = 0; copy < 3; copy++) {
        frame[3] = (BYTE)(sequence | copy << 6);
        check(
            IDirectPlay2_Send(directplay, me, DPID_ALLPLAYERS, DPSEND_GUARANTEED, frame, HEADER_SIZE + size),
            "Send");
    }
    sequence++;
}

/* Skips frames until one has the id, and returns its payload. */
static const BYTE *await(BYTE id, DPID *sender)
{
    for (DWORD start = GetTickCount(); GetTickCount() - start < PATIENCE_MS;) {
        DPID from;
        DPID to;
        DWORD size = sizeof received;
        HRESULT result = IDirectPlay2_Receive(directplay, &from, &to, DPRECEIVE_ALL, received, &size);
        if (result == DPERR_NOMESSAGES) {
            Sleep(5);
            continue;
        }
        check(result, "Receive");
        if (from != DPID_SYSMSG && received[0] == id && size == (DWORD)HEADER_SIZE + received[1]) {
            if (sender)
                *sender = from;
            return received + HEADER_SIZE;
        }
    }
    printf("frame 0x%02x did not come\n", id);
    exit(1);
}

static DWORD introduce(const char *name)
{
    struct {
        DWORD id;
        char name[NAME_SIZE];
        DWORD disc, score;
    } hello = {.id = me, .disc = 1};
    snprintf(hello.name, sizeof hello.name, "%s", name);
    send_frame(JOIN, &hello, sizeof hello);

    struct {
        DWORD id;
        char name[NAME_SIZE];
        DWORD their_slot, our_slot;
    } welcome;
    DPID sender;
    memcpy(&welcome, await(WELCOME, &sender), sizeof welcome);
    printf("welcomed to slot %lu by %s\n", (unsigned long)welcome.our_slot,
           welcome.id == sender ? "its sender" : "a wrong id");
    return welcome.our_slot;
}

static void choose_shield(const char *name, DWORD slot, DWORD shield)
{
    struct {
        DWORD slot, shield;
        char name[NAME_SIZE];
    } request = {slot, shield, ""};
    snprintf(request.name, sizeof request.name, "%s", name);
    send_frame(SHIELD_REQUEST, &request, sizeof request);
    printf("granted shield %d\n", await(SHIELD_GRANTED, NULL)[6]);
}

static void set_up(DWORD slot)
{
    /* Only what must not be 0: both tiers, the defender, the length of the list, the number of buttons. */
    static const BYTE setup[121] = {[8] = 2, [9] = 2, [14] = 1, [34] = 10, [38] = 28};
    static const BYTE go[10] = {2, 2, [6] = 1};
    await(GAME_TYPE, NULL);
    send_frame(SETUP_ENTER, "", 0);
    if (slot == 1) {
        await(SETUP_ENTER, NULL);
        send_frame(SETUP_STATE, setup, sizeof setup);
    } else {
        await(SETUP_STATE, NULL);
    }
    send_frame(GO, go, sizeof go);
    await(GO, NULL);
    puts("in battle");
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: guest.exe NAME SHIELD\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IONBF, 0);
    join_session();
    DWORD slot = introduce(argv[1]);
    choose_shield(argv[1], slot, strtoul(argv[2], NULL, 10));
    set_up(slot);
    IDirectPlay2_DestroyPlayer(directplay, me);
    IDirectPlay2_Close(directplay);
    return 0;
}
