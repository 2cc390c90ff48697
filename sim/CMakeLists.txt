tiltyard_library(tiltyard_sim GLOBS *.c */*.c PACKAGES libxxhash)
tiltyard_embed(tiltyard_sim sim_builtin_maps sim/content/catalog.h ${CMAKE_CURRENT_SOURCE_DIR}/content/maps *.map)
