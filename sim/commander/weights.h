/* The numbers behind the commander's judgement. Distances are in cells, times in ticks. */
#pragma once

typedef struct {
    /* A fighter's choice of enemy. Each is in tenths of a step that it would walk for, or to avoid, it. */
    int edge;         /* A duel that is all gain. */
    int shooter;      /* An enemy with a bow. */
    int weakness;     /* One with no men left. */
    int joining;      /* One who is busy with a friend. */
    int crowding;     /* Against: each friend who is already on him. */
    int support;      /* Against: each free enemy fighter beside him. */
    int menace;       /* One who is upon our missile troops. */
    int loyalty;      /* The one that the squad is already after. */
    int lead;         /* The farthest ahead of a moving enemy that a squad aims. */
    int guard_reach;  /* A guard goes for enemies this near to its post... */
    int menace_reach; /* ...and this near to missile troops. */
    int flank_detour; /* The longest way round that is worth it. */

    /* Missile troops. */
    int moving_target; /* Percent of the shots at a figure that crosses their line which hit something. */
    int new_target;    /* Percent of the present target's worth that another needs. */
    int flee_within, flee_by;
    int creep; /* How far they leave their post for a shot. */

    /* The line. */
    int stand_off; /* From the archers to the nearest enemy. */
    int screen_ahead, crossbows_ahead, reserve_ahead;
    int bound;    /* The length of one advance. */
    int outshot;  /* It storms an enemy whose missile troops are this many percent of its own... */
    int joined;   /* ...or when this many percent of the enemy's fighters are in a melee... */
    int patience; /* ...or when standing this long has cost the enemy nothing. */

    /* Sieges. */
    int storm_reach; /* Stormers fight enemies this near instead of making for the flag... */
    int flag_rush;   /* ...unless that is this near. */
    int cover_from;  /* The besieger's bows join in once his fighters are this near to the garrison. */
    int ward_post;   /* A garrison's fighters wait at most this far from the flag... */
    int wall_gap;    /* ...and this far from the enemy outside. */

} sim_weights;

extern const sim_weights sim_commander_weights;
