/* A stand-in for a stock game, for benchmarks and tests, written from what is known of the real one: its
 * three copies of a frame, its duplicate filter, the pages of its lobby, and its stamps, checksums and pacing
 * in battle.
 *
 * It lays out its frames by hand, so that it shares no mistake with the message table. Unless it is given a
 * field to fight on, its "simulation" is a hash of the setup and of every order at the tick that it ran, so
 * two stand-ins agree only if the relay kept them in step. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bridge/stand_in/field.h"

typedef enum {
    STAND_IN_JOINING,
    STAND_IN_SHIELDS,
    STAND_IN_WAITING,
    STAND_IN_SETUP,
    STAND_IN_BATTLE,
    STAND_IN_RATING
} stand_in_page;

enum { STAND_IN_MAX_PENDING = 400, STAND_IN_SETUP_SIZE = 121 };

typedef struct {
    /* Set these, and zero the rest. */
    void *context;
    void (*send)(void *context, bool addressed, const uint8_t *frame, size_t size);
    /* Told of a frame that the game would reject or that would harm it, and of a click that its page does not
     * offer. If it is NULL, the program aborts instead. */
    void (*fail)(void *context, const char *fault);
    uint32_t id;
    char name[17];
    bool creator;
    bool retail;           /* It has no skirmish page. */
    int last_tick;         /* Where its battles end. */
    int spoil_at;          /* The tick whose checksum of missiles is wrong, or 0. */
    stand_in_field *field; /* May be NULL. With one, it fights its battles out, and ignores the last two. */

    stand_in_page page;
    int slot, shield, refusals, welcomes;
    uint32_t ids[3]; /* These two are by slot. */
    char names[3][17];
    int shield_owners[6];
    bool opponent_present, pressed_go;
    uint8_t setup[STAND_IN_SETUP_SIZE];
    char chat[1024]; /* The lines that it has shown. */
    int received[256];

    bool paused;
    int tick, stamps[3], serials[3], late_orders, orders_run;
    uint32_t state;
    int sum_ticks[3], sum_totals[3], sums_agreed, sums_failed, sums_missing;
    struct {
        int due;
        uint32_t effect;
        sim_order order;
    } pending[STAND_IN_MAX_PENDING];
    int pending_count;
    uint8_t survivors[42];
    sim_side winner; /* On the rating screens, if it has a field. */

    uint8_t sequence, countdowns[3][64];
} stand_in;

/* A guest says hello; a creator takes slot 1 and `shield`. */
void stand_in_start(stand_in *game, int shield);

void stand_in_receive(stand_in *game, uint32_t sender, const uint8_t *frame, size_t size);

/* What its player can do. */
void stand_in_pick_shield(stand_in *game, int shield);
void stand_in_choose_skirmish(stand_in *game); /* A creator. */
void stand_in_click(stand_in *game, int kind, int argument);
void stand_in_say(stand_in *game, const char *text);
void stand_in_press_go(stand_in *game);
void stand_in_pause(stand_in *game, bool paused);
void stand_in_order(stand_in *game, int x, int y);
void stand_in_return_to_setup(stand_in *game);

/* These need a field. */
void stand_in_give(stand_in *game, const sim_order *order);
void stand_in_edit_army(stand_in *game, sim_army army);
void stand_in_autocalc(stand_in *game);
void stand_in_abandon(stand_in *game);
/* What it does after three checks for which its peer's checksum had not come. */
void stand_in_reset_ticks(stand_in *game);

/* Draws one frame of the battle, running as many ticks as its pacing allows. Returns how many. */
int stand_in_draw(stand_in *game);

/* Numbers a frame and sends its copies. */
void stand_in_send(stand_in *game, uint8_t id, const void *payload, size_t size);
