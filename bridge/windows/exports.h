/* What the game expects of SierraNW.dll. All are cdecl, and found by their plain names. A length is 16 bits
 * wide: the rest of its stack slot may hold anything. */
#pragma once

#include <windows.h>

#define EXPORT __declspec(dllexport)

typedef void windows_leaver_callback(unsigned player);

EXPORT int InitializeDLL(const char *address, long port, long second_port);
EXPORT int CloseDLL(void);
EXPORT int CheckGameConnectStatus(void);
EXPORT int GameClose(void);
EXPORT int GetMyPlayerNumber(void);
EXPORT int GetNumberOfPlayers(const void *unused);
EXPORT int GetGameOption(const char *key, char *value);
EXPORT int PingTime(int kind, int player);
EXPORT int SendTCPMessage(const void *frame, unsigned short size);
EXPORT int SendTCPPointMessage(int player, const void *frame, unsigned short size);
EXPORT int CheckForAnyTCPMessage(void);
EXPORT int PeekForTCPMessage(void *buffer, unsigned short capacity, int player);
EXPORT int RecvTCPMessage(void *buffer, unsigned short capacity, int player);
EXPORT int TellMePlayerLeftGame(int mode, windows_leaver_callback *callback, HWND window, UINT message);

/* These only have to exist, and their caller removes the arguments. The game's pop-up for an operator's chat
 * wipes its record of the opponent, so that callback is never called; the rest the game never uses. */
EXPORT int TellMeSpecialChatReceived(void);
EXPORT int TellMeGameMessReceived(void);
EXPORT int FreeGameMessageBuffer(void);
EXPORT int GetPlayerXName(void);
