#include "protocol/stream.h"

#include <string.h>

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
    if (memcmp(old, now, sizeof *now) == 0)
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

static void compare_missile(event_writer *out, int id, const sim_view_missile *old, const sim_view *view)
{
    const sim_view_missile *now = &view->missiles[id];
    if (sim_view_same_missile(old, now))
        return;
    proto_event event = {.id = id,
                         .shot = now->shot,
                         .side = now->side,
                         .x = now->from_x,
                         .y = now->from_y,
                         .to_x = now->to_x,
                         .to_y = now->to_y,
                         .age = (proto_int)view->tick - now->launched};
    emit(out, &event, now->shot == SIM_NO_SHOT ? PROTO_EVENT_LAND : PROTO_EVENT_LAUNCH);
}

static void compare_ground(event_writer *out, const sim_view *old, const sim_view *now)
{
    if (memcmp(old->terrain, now->terrain, SIM_CELL_COUNT) == 0 &&
        memcmp(old->heights, now->heights, SIM_CELL_COUNT) == 0)
        return;
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        if (old->terrain[i] == now->terrain[i] && old->heights[i] == now->heights[i])
            continue;
        sim_point cell = sim_cell_point(i);
        proto_event event = {.x = cell.x, .y = cell.y, .terrain = now->terrain[i], .height = now->heights[i]};
        emit(out, &event, PROTO_EVENT_CELL);
    }
}

proto_msg proto_make_delta(const sim_view *before, const sim_view *after, proto_stream_storage *storage)
{
    event_writer out = {storage->events, 0};
    for (int id = 1; id <= SIM_MAX_FIGURES; id++)
        compare_figure(&out, id, &before->figures[id], &after->figures[id]);
    for (int id = 1; id <= SIM_MAX_MISSILES; id++)
        compare_missile(&out, id, &before->missiles[id], after);
    compare_ground(&out, before, after);
    return (proto_msg){.id = PROTO_DELTA, .frame = {.tick = after->tick, .events = {out.bytes, out.size}}};
}

proto_msg proto_make_snapshot(const sim_view *view, proto_stream_storage *storage)
{
    event_writer out = {storage->events, 0};
    for (int id = 1; id <= SIM_MAX_FIGURES; id++)
        compare_figure(&out, id, &(sim_view_figure){0}, &view->figures[id]);
    for (int id = 1; id <= SIM_MAX_MISSILES; id++)
        compare_missile(&out, id, &(sim_view_missile){0}, view);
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
