# Part of the Windows project in bridge/windows. It is named as the game is.
add_executable(lords2 player.c scenes.c via_sigs.c via_directplay.c no_field.c
               ${root}/bridge/stand_in/game.c ${root}/bridge/stand_in/lobby.c ${root}/bridge/stand_in/battle.c)
target_compile_options(lords2 PRIVATE -Wno-pedantic)
target_link_libraries(lords2 PRIVATE dplayx)
