# Runs the examples, and checks what they print.
function(add_example_test name pattern)
  add_test(NAME example_${name} COMMAND ${name} ${ARGN})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION ${pattern})
endfunction()

if(TARGET host)
  # A normal linear predictor with a standard deviation of 0.8 gives a c-statistic near 0.7.
  add_example_test(host "corrected c-statistic: 0.(6[6-9]|7[0-4]).*external c-statistic: 0.(6[6-9]|7[0-4])")
endif()
if(TARGET host_model)
  add_example_test(host_model "c_statistic")
endif()
if(TARGET service AND TARGET calibval_cli)
  add_test(NAME example_service_reset COMMAND ${CMAKE_COMMAND} -E rm -f service_monitor.json)
  add_test(NAME example_service_model COMMAND calibval_cli publish
    ${PROJECT_SOURCE_DIR}/examples/service_model.csv --type binary --reference smoker=no --save service_model.json)
  add_example_test(service "month 1: [^\n]*no alarm\nmonth 2: [^\n]*has drifted" service_model.json service_monitor.json)
  set_tests_properties(example_service_reset example_service_model PROPERTIES FIXTURES_SETUP service)
  set_tests_properties(example_service PROPERTIES FIXTURES_REQUIRED service FAIL_REGULAR_EXPRESSION "service: ")
endif()
