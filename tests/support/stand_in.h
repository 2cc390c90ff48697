#include "bridge/stand_in/game.h"
