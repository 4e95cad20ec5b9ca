# The tool as users run it. FOLDER/test_NAME.py is the test FOLDER_NAME.
if(NOT TARGET calibval_cli)
  return()
endif()
find_program(CALIBVAL_TEST_PYTHON python3 REQUIRED)

add_executable(write_labelled cli/write_labelled.c)
target_link_libraries(write_labelled PRIVATE ${CALIBVAL_READSTAT_LIBRARY})

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/test_*.py report/test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "/test_(.*)\\.py$" "_\\1" name ${script})
  add_test(NAME ${name} COMMAND ${CALIBVAL_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli;CALIBVAL=$<TARGET_FILE:calibval_cli>;WRITE_LABELLED=$<TARGET_FILE:write_labelled>")
endforeach()
