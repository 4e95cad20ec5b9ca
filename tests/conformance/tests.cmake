# Real data with R's values. The folder is not part of the project, so these run where it is present.
set(CALIBVAL_CONFORMANCE ${PROJECT_SOURCE_DIR}/../shared/conformance CACHE PATH "The conformance cases")
if(EXISTS ${CALIBVAL_CONFORMANCE}/check.py AND CALIBVAL_BUILD_CLI AND NOT CMAKE_CROSSCOMPILING)
  foreach(set core resampling survival populations)
    add_test(NAME conformance_${set} COMMAND python3 ${CALIBVAL_CONFORMANCE}/check.py
      $<TARGET_FILE:calibval_cli> ${CALIBVAL_CONFORMANCE}/cases/${set}.json)
  endforeach()
endif()
