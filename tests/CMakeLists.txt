# For release/check.sh, which builds it for each system that there is a download for.
add_executable(pinned_battles EXCLUDE_FROM_ALL release/pinned_battles.c sim/corpus.c support/random.c support/setups.c)
target_include_directories(pinned_battles PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pinned_battles PRIVATE tiltyard_protocol)
if(WIN32)
    return()
endif()

# tiltyard-bench is part of every build: `tiltyard bench` runs it, and it runs `tiltyard serve`.
tiltyard_library(tiltyard_fake_game GLOBS fake_game/*.c USES tiltyard_sim)
tiltyard_library(tiltyard_benchmarks GLOBS bench/*.c support/game_files.c EXCLUDE bench/main.c
                 USES tiltyard_fake_game server_cli)
add_executable(tiltyard-bench bench/main.c)
target_link_libraries(tiltyard-bench PRIVATE tiltyard_benchmarks)

if(NOT TILTYARD_TESTS)
    return()
endif()

tiltyard_library(test_support GLOBS support/*.c EXCLUDE support/game_files.c USES server_cli tiltyard_benchmarks
                 PACKAGES criterion jansson)
target_compile_definitions(test_support PUBLIC
    TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TEST_BINARY="${PROJECT_BINARY_DIR}/tiltyard")
# Criterion's macros use GNU extensions and define functions without prototypes.
target_compile_options(test_support PUBLIC -Wno-pedantic -Wno-missing-prototypes)

# It is loaded before any sanitizer's library, so it cannot use one.
add_library(faulty_disk MODULE support/faulty_disk/preload.c)
target_compile_definitions(faulty_disk PRIVATE _GNU_SOURCE)
target_compile_options(faulty_disk PRIVATE -fno-sanitize=all -Wno-pedantic)
target_link_options(faulty_disk PRIVATE -fno-sanitize=all)
add_dependencies(test_support faulty_disk)
target_compile_definitions(test_support PRIVATE TEST_FAULTY_DISK="$<TARGET_FILE:faulty_disk>")

# Each folder that holds test_*.c files is one Criterion program, made of all the C files in it.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
    file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.c)
    add_executable(test_${suite} ${sources})
    add_dependencies(test_${suite} tiltyard tiltyard-bench)
    # Optimising what the assertion macros expand to takes longer than running it.
    target_compile_options(test_${suite} PRIVATE -O0)
    target_link_libraries(test_${suite} PRIVATE test_support)
endforeach()

set(released_kit ${CMAKE_CURRENT_BINARY_DIR}/released_kit.so)
add_custom_command(OUTPUT ${released_kit}
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/relay/released/build.sh ${CMAKE_C_COMPILER} ${released_kit}
                   DEPENDS relay/released/build.sh relay/released/bridge.c relay/kit.c relay/kit.h)
add_custom_target(released_kit DEPENDS ${released_kit})
add_dependencies(test_relay released_kit)
target_compile_definitions(test_relay PRIVATE TEST_RELEASED_KIT="${released_kit}")

add_executable(determinism_battles determinism/battles.c)
target_link_libraries(determinism_battles PRIVATE tiltyard_sim)

add_executable(stock_game browser/stock_game.c)
target_link_libraries(stock_game PRIVATE tiltyard_benchmarks)
