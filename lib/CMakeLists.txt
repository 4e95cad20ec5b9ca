file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
set(kernels ${sources})
list(FILTER kernels INCLUDE REGEX "_kernels\\.c$")

set(objects)
macro(calibval_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  target_compile_definitions(${name} PRIVATE CV_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name} PRIVATE calibval_dependencies)
  list(APPEND calibval_object_targets ${name})
  list(APPEND objects $<TARGET_OBJECTS:${name}>)
endmacro()

calibval_add_objects(calibval_objects ${sources})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  calibval_add_objects(calibval_avx2 ${kernels})
  target_compile_options(calibval_avx2 PRIVATE -mavx2 -mfma -mbmi2)
  target_compile_definitions(calibval_avx2 PRIVATE CV_KERNELS_AVX2)
  calibval_add_objects(calibval_avx512 ${kernels})
  target_compile_options(calibval_avx512 PRIVATE
    -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mbmi2)
  target_compile_definitions(calibval_avx512 PRIVATE CV_KERNELS_AVX512)
endif()
set(CALIBVAL_OBJECTS ${objects} PARENT_SCOPE)

add_library(calibval SHARED ${objects})
add_library(calibval::calibval ALIAS calibval)
target_link_libraries(calibval PRIVATE calibval_dependencies)
target_include_directories(calibval PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(calibval PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/calibval.map)
if(NOT CMAKE_C_FLAGS MATCHES -fsanitize) # Clang leaves a sanitizer's functions to the program
  target_link_options(calibval PRIVATE LINKER:-z,defs)
endif()
set_target_properties(calibval PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/calibval.map)

include(${PROJECT_SOURCE_DIR}/cmake/StaticLibrary.cmake)
calibval_add_static_library(${objects})
