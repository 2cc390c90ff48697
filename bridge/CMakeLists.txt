# DirectPlay needs only libc, so that it also builds for Windows.
tiltyard_library(tiltyard_directplay GLOBS directplay/*.c)

tiltyard_library(tiltyard_bridge GLOBS capture/*.c stock/*.c USES tiltyard_directplay tiltyard_protocol)
