#include "bridge/windows/files.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/utf8.h"

enum { PATH_SIZE = 1024, INI_MAX = 65536, LOG_MAX = 1 << 20, LINE_SIZE = 800 };
enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/* Opens `name` in the folder that `path` is in, or ends with. */
static HANDLE open_in(wchar_t path[PATH_SIZE], const wchar_t *name, DWORD access, DWORD creation)
{
    wchar_t *slash = wcsrchr(path, L'\\');
    if (!slash || (size_t)(slash + 1 - path) + wcslen(name) >= PATH_SIZE)
        return INVALID_HANDLE_VALUE;
    memcpy(slash + 1, name, (wcslen(name) + 1) * sizeof *name);
    return CreateFileW(path, access, SHARE_ALL, NULL, creation, FILE_ATTRIBUTE_NORMAL, NULL);
}

static HANDLE open_beside_program(const wchar_t *name, DWORD access, DWORD creation)
{
    wchar_t path[PATH_SIZE] = {0};
    GetModuleFileNameW(NULL, path, PATH_SIZE - 1);
    return open_in(path, name, access, creation);
}

typedef struct {
    char bytes[INI_MAX + 1];
    wchar_t wide[INI_MAX];
    char text[3 * INI_MAX + 1];
} ini_buffers;

/* Returns how many UTF-16 units it wrote. Without a mark, UTF-16 shows by the zero half of an ASCII letter.
 */
static int widen(const char *bytes, int size, wchar_t *wide)
{
    bool little = size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]));
    bool big = size >= 2 && (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]));
    if (!little && !big)
        return MultiByteToWideChar(sim_utf8_valid(bytes, (size_t)size) ? CP_UTF8 : CP_ACP, 0, bytes, size,
                                   wide, INI_MAX);
    for (int i = 0; i < size / 2; i++)
        wide[i] = (wchar_t)((uint8_t)bytes[2 * i + big] | (uint8_t)bytes[2 * i + little] << 8);
    return size / 2;
}

/* Returns what is wrong, or NULL. */
static const char *read_text(HANDLE file, ini_buffers *buffers)
{
    DWORD size;
    if (!buffers || !ReadFile(file, buffers->bytes, sizeof buffers->bytes, &size, NULL))
        return "it cannot be read.";
    if (size > INI_MAX)
        return "it is far too large.";
    int length =
        WideCharToMultiByte(CP_UTF8, 0, buffers->wide, widen(buffers->bytes, (int)size, buffers->wide),
                            buffers->text, sizeof buffers->text - 1, NULL, NULL);
    return strlen(buffers->text) == (size_t)length ? NULL : "it is not a text file.";
}

bool windows_read_settings(sigs_settings *settings, bool required, sigs_complaint *complaint)
{
    HANDLE file = open_beside_program(L"tiltyard.ini", GENERIC_READ, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE) /* Notepad adds this ending, and Explorer hides it. */
        file = open_beside_program(L"tiltyard.ini.txt", GENERIC_READ, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE) {
        snprintf(complaint->text, sizeof complaint->text,
                 "tiltyard.ini is missing. Put it in the same folder as the other files of the kit.");
        return !required;
    }
    ini_buffers *buffers = calloc(1, sizeof *buffers);
    const char *problem = read_text(file, buffers);
    CloseHandle(file);
    sigs_complaint detail;
    if (!problem && !sigs_settings_parse(settings, buffers->text, &detail))
        problem = detail.text;
    if (problem)
        snprintf(complaint->text, sizeof complaint->text, "tiltyard.ini: %s", problem);
    free(buffers);
    return !problem;
}

static HANDLE open_log(const wchar_t *name, DWORD creation)
{
    wchar_t temporary[PATH_SIZE] = {0};
    HANDLE log = open_beside_program(name, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, creation);
    if (log == INVALID_HANDLE_VALUE && GetTempPathW(PATH_SIZE - 1, temporary))
        log = open_in(temporary, name, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, creation);
    return log;
}

HANDLE windows_open_log(const wchar_t *name)
{
    HANDLE log = open_log(name, OPEN_ALWAYS);
    if (log == INVALID_HANDLE_VALUE || GetFileSize(log, NULL) < LOG_MAX)
        return log;
    CloseHandle(log);
    return open_log(name, CREATE_ALWAYS);
}

void windows_close_log(HANDLE log)
{
    if (log != INVALID_HANDLE_VALUE)
        CloseHandle(log);
}

void windows_log(HANDLE log, const char *format, ...)
{
    char text[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    SYSTEMTIME now;
    GetSystemTime(&now);
    char line[LINE_SIZE + sizeof "2000-01-01T00:00:00.000Z \r\n"];
    snprintf(line, sizeof line, "%04u-%02u-%02uT%02u:%02u:%02u.%03uZ %s\r\n", now.wYear, now.wMonth, now.wDay,
             now.wHour, now.wMinute, now.wSecond, now.wMilliseconds, text);
    if (log != INVALID_HANDLE_VALUE)
        WriteFile(log, line, strlen(line), &(DWORD){0}, NULL);
}
