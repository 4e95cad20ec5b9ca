find_library(CMOCKA_LIBRARY cmocka REQUIRED)

# The library with its inner functions visible, and the helpers that tests share.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(calibval_testing SHARED ${CALIBVAL_OBJECTS} ${support})
target_link_libraries(calibval_testing PRIVATE calibval_dependencies PUBLIC ${CMOCKA_LIBRARY} Threads::Threads m)
foreach(function malloc calloc realloc strdup free pthread_create # see support/faults.h
                 cv_arena_allocate cv_arena_allocate_zeroed cv_arena_copy_text)
  target_link_options(calibval_testing PRIVATE LINKER:--wrap=${function})
endforeach()
target_include_directories(calibval_testing PUBLIC
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib ${CMAKE_CURRENT_SOURCE_DIR})
set(slowness 1) # stretches the caps on time
if(CMAKE_CROSSCOMPILING OR CMAKE_C_FLAGS MATCHES "-fsanitize|--coverage")
  set(slowness 30)
endif()
target_compile_definitions(calibval_testing PUBLIC
  TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}" TEST_SLOWNESS=${slowness})

# FOLDER/test_NAME.c is the test FOLDER_NAME, and bench/NAME.c the program bench_NAME.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS suites)
  string(REGEX REPLACE "/test_(.*)\\.c$" "_\\1" name ${source})
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE calibval_testing)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()

file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.c)
foreach(source IN LISTS benchmarks)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE calibval_testing)
endforeach()

# Suites in other languages register themselves.
file(GLOB registrations CONFIGURE_DEPENDS */tests.cmake)
foreach(registration IN LISTS registrations)
  include(${registration})
endforeach()
