#include "protocol/stream.h"

#include <string.h>

#include "sim/sight.h"

typedef struct {
    uint8_t *bytes;
    size_t size;
} event_writer;

static void emit(event_writer *out, proto_event *event, proto_event_kind kind)
{
    event->kind = kind;
    out->size += proto_event_pack(event, out->bytes + out->size);
}

static void compare_figure(event_writer *out, int id, const sim_view_figure *old, const sim_view_figure *now)
{
    if (sim_view_same_figure(old, now))
        return;
    proto_event event = {.id = id,
                         .side = now->side,
                         .type = now->type,
                         .group = now->group,
                         .x = now->x,
                         .y = now->y,
                         .facing = now->facing,
                         .activity = now->activity,
                         .opponent = now->opponent,
                         .men = now->men};
    if (now->activity == SIM_ABSENT) {
        emit(out, &event, PROTO_EVENT_GONE);
        return;
    }
    if (old->activity == SIM_ABSENT || old->side != now->side || old->type != now->type) {
        emit(out, &event, PROTO_EVENT_FIGURE);
        return;
    }
    if (old->x != now->x || old->y != now->y)
        emit(out, &event, PROTO_EVENT_STEP);
    else if (old->facing != now->facing)
        emit(out, &event, PROTO_EVENT_FACE);
    if (old->activity != now->activity || old->opponent != now->opponent)
        emit(out, &event, PROTO_EVENT_ACT);
    if (old->men != now->men)
        emit(out, &event, PROTO_EVENT_MEN);
    if (old->group != now->group)
        emit(out, &event, PROTO_EVENT_GROUP);
}

static void compare_missile(event_writer *out, int id, const sim_view_missile *old,
                            const sim_view_missile *now, uint32_t tick)
{
    if (sim_view_same_missile(old, now))
        return;
    proto_event event = {.id = id,
                         .shot = now->shot,
                         .side = now->side,
                         .x = now->from_x,
                         .y = now->from_y,
                         .to_x = now->to_x,
                         .to_y = now->to_y,
                         .age = (proto_int)tick - now->launched};
    emit(out, &event, now->shot == SIM_NO_SHOT ? PROTO_EVENT_LAND : PROTO_EVENT_LAUNCH);
}

/* `terrain` and `heights` are those of the strip that begins at cell `first`. */
static void compare_strip(event_writer *out, const sim_view *old, int first, const uint8_t *terrain,
                          const uint8_t *heights)
{
    if (memcmp(&old->terrain[first], terrain, SIM_STRIP_CELLS) == 0 &&
        memcmp(&old->heights[first], heights, SIM_STRIP_CELLS) == 0)
        return;
    for (int i = 0; i < SIM_STRIP_CELLS; i++) {
        if (old->terrain[first + i] == terrain[i] && old->heights[first + i] == heights[i])
            continue;
        sim_point cell = sim_cell_point(first + i);
        proto_event event = {.x = cell.x, .y = cell.y, .terrain = terrain[i], .height = heights[i]};
        emit(out, &event, PROTO_EVENT_CELL);
    }
}

static proto_msg delta_of(const event_writer *out, uint32_t tick)
{
    return (proto_msg){.id = PROTO_DELTA, .frame = {.tick = tick, .events = {out->bytes, out->size}}};
}

proto_msg proto_make_delta(const sim_view *before, const sim_view *after, proto_stream_storage *storage)
{
    event_writer out = {storage->events, 0};
    for (int id = 1; id <= SIM_MAX_FIGURES; id++)
        compare_figure(&out, id, &before->figures[id], &after->figures[id]);
    for (int id = 1; id <= SIM_MAX_MISSILES; id++)
        compare_missile(&out, id, &before->missiles[id], &after->missiles[id], after->tick);
    for (int first = 0; first < SIM_CELL_COUNT; first += SIM_STRIP_CELLS)
        compare_strip(&out, before, first, &after->terrain[first], &after->heights[first]);
    return delta_of(&out, after->tick);
}

static void advance_ground(event_writer *out, sim_view *view, const sim_battle *battle)
{
    for (int strip = 0; strip < SIM_STRIPS; strip++) {
        if (!sim_strip_changed_since(battle, strip, view->tick))
            continue;
        int first = strip * SIM_STRIP_CELLS;
        uint8_t terrain[SIM_STRIP_CELLS];
        uint8_t heights[SIM_STRIP_CELLS];
        sim_see_strip(battle, strip, terrain, heights);
        compare_strip(out, view, first, terrain, heights);
        memcpy(&view->terrain[first], terrain, sizeof terrain);
        memcpy(&view->heights[first], heights, sizeof heights);
    }
}

proto_msg proto_advance_view(sim_view *view, const sim_battle *battle, proto_stream_storage *storage)
{
    event_writer out = {storage->events, 0};
    for (int id = 1, last = sim_last_figure(battle); id <= last; id++) {
        sim_view_figure *old = &view->figures[id];
        if (!battle->figures[id].owner && old->activity == SIM_ABSENT)
            continue;
        sim_view_figure now = sim_see_figure(&battle->figures[id]);
        if (sim_view_same_figure(old, &now))
            continue;
        sim_view_figure was = *old;
        *old = now;
        compare_figure(&out, id, &was, old);
    }
    for (int id = 1, last = sim_missile_slots_used(battle); id <= last; id++) {
        sim_view_missile *old = &view->missiles[id];
        if (!battle->missiles[id].owner && old->shot == SIM_NO_SHOT)
            continue;
        sim_view_missile now = sim_see_missile(battle, &battle->missiles[id]);
        compare_missile(&out, id, old, &now, battle->tick);
        *old = now;
    }
    if (sim_ground_changed_since(battle, view->tick))
        advance_ground(&out, view, battle);
    view->tick = battle->tick;
    return delta_of(&out, view->tick);
}

proto_msg proto_make_snapshot(const sim_view *view, proto_stream_storage *storage)
{
    event_writer out = {storage->events, 0};
    for (int id = 1; id <= SIM_MAX_FIGURES; id++)
        compare_figure(&out, id, &(sim_view_figure){0}, &view->figures[id]);
    for (int id = 1; id <= SIM_MAX_MISSILES; id++)
        compare_missile(&out, id, &(sim_view_missile){0}, &view->missiles[id], view->tick);
    bool flat = true;
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        storage->terrain[i] = sim_terrain_kinds[view->terrain[i]].symbol;
        storage->heights[i] = (char)('0' + view->heights[i]);
        flat &= view->heights[i] == 0;
    }
    return (proto_msg){.id = PROTO_SNAPSHOT,
                       .frame = {.tick = view->tick,
                                 .terrain = {storage->terrain, SIM_CELL_COUNT},
                                 .heights = {storage->heights, flat ? 0 : SIM_CELL_COUNT},
                                 .events = {out.bytes, out.size}}};
}

static bool apply_ground(sim_view *view, const proto_frame *frame)
{
    const char *symbols = frame->terrain.data;
    const char *digits = frame->heights.data;
    if (frame->terrain.count != SIM_CELL_COUNT ||
        (frame->heights.count && frame->heights.count != SIM_CELL_COUNT))
        return false;
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        int kind = sim_terrain_by_symbol(symbols[i]);
        int height = frame->heights.count ? digits[i] - '0' : 0;
        if (kind < 0 || height < 0 || height > SIM_MAX_HEIGHT)
            return false;
        view->terrain[i] = (uint8_t)kind;
        view->heights[i] = (uint8_t)height;
    }
    return true;
}

static void apply_to_figure(sim_view_figure *figure, const proto_event *e)
{
    bool whole = e->kind == PROTO_EVENT_FIGURE || e->kind == PROTO_EVENT_GONE; /* The second is all zeros. */
    if (whole) {
        figure->side = (uint8_t)e->side;
        figure->type = (uint8_t)e->type;
    }
    if (whole || e->kind == PROTO_EVENT_STEP) {
        figure->x = (uint8_t)e->x;
        figure->y = (uint8_t)e->y;
    }
    if (whole || e->kind == PROTO_EVENT_STEP || e->kind == PROTO_EVENT_FACE)
        figure->facing = (uint8_t)e->facing;
    if (whole || e->kind == PROTO_EVENT_ACT) {
        figure->activity = (uint8_t)e->activity;
        figure->opponent = (uint8_t)e->opponent;
    }
    if (whole || e->kind == PROTO_EVENT_MEN)
        figure->men = (uint16_t)e->men;
    if (whole || e->kind == PROTO_EVENT_GROUP)
        figure->group = (uint8_t)e->group;
}

static void apply_event(sim_view *view, const proto_event *e)
{
    int cell = sim_cell_index(sim_at((int)e->x, (int)e->y));
    switch (e->kind) {
    case PROTO_EVENT_LAUNCH:
        view->missiles[e->id] = (sim_view_missile){(uint8_t)e->shot,
                                                   (uint8_t)e->side,
                                                   (uint8_t)e->x,
                                                   (uint8_t)e->y,
                                                   (uint8_t)e->to_x,
                                                   (uint8_t)e->to_y,
                                                   (int32_t)(view->tick - e->age)};
        break;
    case PROTO_EVENT_LAND:
        view->missiles[e->id] = (sim_view_missile){0};
        break;
    case PROTO_EVENT_CELL:
        view->terrain[cell] = (uint8_t)e->terrain;
        view->heights[cell] = (uint8_t)e->height;
        break;
    default:
        apply_to_figure(&view->figures[e->id], e);
    }
}

bool proto_apply_frame(sim_view *view, const proto_msg *msg)
{
    if (msg->id != PROTO_DELTA) {
        memset(view, 0, sizeof *view);
        if (!apply_ground(view, &msg->frame))
            return false;
    }
    view->tick = (uint32_t)msg->frame.tick;
    proto_span events = msg->frame.events;
    for (proto_event event; proto_event_next(&events, &event);)
        apply_event(view, &event);
    return events.count == 0;
}
