# `make validate` runs these whole. The tests run a slice, except where everything is slow.
foreach(name external internal monitor imputation)
  add_executable(simulate_${name} simulation/simulate_${name}.c simulation/study.c)
  target_link_libraries(simulate_${name} PRIVATE calibval_testing)
  if(slowness EQUAL 1)
    add_test(NAME simulation_${name} COMMAND simulate_${name} 0.04)
  endif()
endforeach()
