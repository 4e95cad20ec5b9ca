find_library(CALIBVAL_CSV_LIBRARY csv REQUIRED)
find_library(CALIBVAL_READSTAT_LIBRARY readstat REQUIRED)
find_library(CALIBVAL_UTF8PROC_LIBRARY utf8proc REQUIRED)

# The readers of tables stand apart, so that tests and fuzzers can call them on a buffer.
file(GLOB readers CONFIGURE_DEPENDS input/*.c)
add_library(calibval_input STATIC ${readers} support.c)
target_include_directories(calibval_input PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(calibval_input PUBLIC ${CALIBVAL_CSV_LIBRARY} ${CALIBVAL_READSTAT_LIBRARY}
  ${CALIBVAL_UTF8PROC_LIBRARY} Threads::Threads m)

add_executable(calibval_cli arguments.c commands.c help.c job.c main.c output.c roles.c terminal.c)
target_link_libraries(calibval_cli PRIVATE calibval_input calibval::calibval)
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(calibval_cli PROPERTIES OUTPUT_NAME calibval
  BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH "$ORIGIN/${library_folder}")
install(TARGETS calibval_cli)

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(manual ${PROJECT_BINARY_DIR}/calibval.1)
  add_custom_command(OUTPUT ${manual} COMMAND calibval_cli --man-page > ${manual}
    DEPENDS calibval_cli calibval COMMENT "Writing the manual page")
  add_custom_target(calibval_manual ALL DEPENDS ${manual})
  install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
