/* A small window with a text and one button, which never takes the keyboard from the game. */
#pragma once

#include <stdbool.h>

typedef struct {
    char text[768];     /* UTF-8. Empty hides the window. */
    const char *button; /* ASCII. */
    bool finished;
} windows_view;

typedef struct {
    void *context;
    void (*look)(void *context, windows_view *view); /* Called often; `view` starts zeroed. */
    void (*pressed)(void *context);                  /* The button, Escape, or the window's cross. */
} windows_viewer;

/* Runs on the calling thread until a view says `finished`. False, at once, if there is no display. */
bool windows_show(const windows_viewer *viewer);
