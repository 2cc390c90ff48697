#include "bridge/windows/window.h"

#include <string.h>
#include <windows.h>

enum { LOOK_PERIOD_MS = 40 };
enum { WIDTH = 420, HEIGHT = 170, MARGIN = 14, BUTTON_WIDTH = 90, BUTTON_HEIGHT = 26 };
enum { STYLE = WS_CAPTION | WS_SYSMENU, EXTENDED_STYLE = WS_EX_TOPMOST | WS_EX_APPWINDOW };

static const wchar_t class_name[] = L"TiltyardStatus";
static const wchar_t pressed_mark[] = L"pressed";

typedef struct {
    HWND frame, label, button;
    windows_view shown;
} status_window;

static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM w, LPARAM l)
{
    if (message != WM_CLOSE && !(message == WM_COMMAND && LOWORD(w) == IDCANCEL))
        return DefWindowProcW(window, message, w, l);
    SetPropW(window, pressed_mark, window);
    return 0;
}

static HWND add_control(HWND frame, const wchar_t *kind, DWORD style, RECT place)
{
    HWND control = CreateWindowW(kind, L"", WS_CHILD | WS_VISIBLE | style, place.left, place.top,
                                 place.right - place.left, place.bottom - place.top, frame, NULL, NULL, NULL);
    SendMessageW(control, WM_SETFONT, (WPARAM)GetStockObject(DEFAULT_GUI_FONT), FALSE);
    return control;
}

static bool create(status_window *window, HINSTANCE program)
{
    RegisterClassW(&(WNDCLASSW){.lpfnWndProc = on_message,
                                .hInstance = program,
                                .hCursor = LoadCursor(NULL, IDC_ARROW),
                                .hbrBackground = GetSysColorBrush(COLOR_BTNFACE),
                                .lpszClassName = class_name});
    RECT outer = {0, 0, WIDTH, HEIGHT};
    AdjustWindowRectEx(&outer, STYLE, FALSE, EXTENDED_STYLE);
    window->frame =
        CreateWindowExW(EXTENDED_STYLE, class_name, L"Tiltyard", STYLE, 0, 0, outer.right - outer.left,
                        outer.bottom - outer.top, NULL, NULL, program, NULL);
    if (!window->frame)
        return false;
    int button_top = HEIGHT - MARGIN - BUTTON_HEIGHT;
    window->label = add_control(window->frame, L"STATIC", SS_NOPREFIX,
                                (RECT){MARGIN, MARGIN, WIDTH - MARGIN, button_top - MARGIN / 2});
    window->button =
        add_control(window->frame, L"BUTTON", WS_TABSTOP | BS_DEFPUSHBUTTON,
                    (RECT){WIDTH - MARGIN - BUTTON_WIDTH, button_top, WIDTH - MARGIN, HEIGHT - MARGIN});
    SetWindowLongW(window->button, GWL_ID, IDCANCEL);
    return true;
}

static void update(status_window *window, const windows_view *view)
{
    if (strcmp(view->text, window->shown.text) == 0)
        return;
    wchar_t text[sizeof view->text] = {0};
    MultiByteToWideChar(CP_UTF8, 0, view->text, -1, text, sizeof view->text - 1);
    SetWindowTextW(window->label, text);
    if (!*view->text) {
        ShowWindow(window->frame, SW_HIDE);
    } else {
        SetWindowTextA(window->button, view->button);
        /* The game changes the size of the screen, so the middle is found anew at each showing. */
        SetWindowPos(window->frame, HWND_TOPMOST, (GetSystemMetrics(SM_CXSCREEN) - WIDTH) / 2,
                     (GetSystemMetrics(SM_CYSCREEN) - HEIGHT) / 2, 0, 0,
                     SWP_NOSIZE | SWP_NOACTIVATE | SWP_SHOWWINDOW | (*window->shown.text ? SWP_NOMOVE : 0));
    }
    window->shown = *view;
}

bool windows_show(const windows_viewer *viewer)
{
    HINSTANCE program = GetModuleHandleW(NULL);
    status_window window = {0};
    bool created = create(&window, program);
    while (created) {
        for (MSG message; PeekMessageW(&message, NULL, 0, 0, PM_REMOVE);)
            if (!IsDialogMessageW(window.frame, &message))
                DispatchMessageW(&message);
        windows_view view = {0};
        viewer->look(viewer->context, &view);
        /* A click on what is just vanishing must not cancel the match that has begun. */
        if (RemovePropW(window.frame, pressed_mark) && *view.text)
            viewer->pressed(viewer->context);
        if (view.finished)
            break;
        update(&window, &view);
        MsgWaitForMultipleObjects(0, NULL, FALSE, LOOK_PERIOD_MS, QS_ALLINPUT);
    }
    if (created)
        DestroyWindow(window.frame);
    UnregisterClassW(class_name, program);
    return created;
}
