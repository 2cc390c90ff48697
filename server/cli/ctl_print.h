/* The admin API's answers, for people. Whatever they hold, nothing reaches the terminal but printable text.
 */
#pragma once

#include <jansson.h>

typedef void ctl_printer(const json_t *answer);

ctl_printer ctl_print_status, ctl_print_rooms, ctl_print_players, ctl_print_bans, ctl_print_audit,
    ctl_print_event;
ctl_printer ctl_print_kick, ctl_print_ban, ctl_print_unban, ctl_print_close, ctl_print_pair,
    ctl_print_announce, ctl_print_drain, ctl_print_reload;
