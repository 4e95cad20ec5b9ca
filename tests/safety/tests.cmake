# A Turkish locale, compiled into the build folder so that the machine's own stay as they are.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
add_custom_command(OUTPUT ${locales}/tr_TR.UTF-8/LC_NUMERIC
  COMMAND ${CMAKE_COMMAND} -E make_directory ${locales}
  COMMAND localedef -i tr_TR -f UTF-8 ${locales}/tr_TR.UTF-8)
target_sources(test_safety_host PRIVATE ${locales}/tr_TR.UTF-8/LC_NUMERIC)
target_compile_definitions(test_safety_host PRIVATE TEST_LOCALES="${locales}")

add_executable(loading safety/loading.c)
target_include_directories(loading PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(loading PRIVATE ${CMAKE_DL_LIBS})
# The system's BLAS starts threads of its own, and so do the sanitizers and the emulator.
if(NOT CALIBVAL_SYSTEM_BLAS AND slowness EQUAL 1)
  add_test(NAME safety_loading COMMAND loading $<TARGET_FILE:calibval>)
endif()
