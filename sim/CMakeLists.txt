tiltyard_library(tiltyard_sim GLOBS *.c */*.c PACKAGES libxxhash)
