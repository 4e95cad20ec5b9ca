# Defines calibval_dependencies: what the library links.
find_package(Threads REQUIRED)
find_path(CALIBVAL_CBLAS_INCLUDE openblas_config.h PATH_SUFFIXES openblas-pthread openblas REQUIRED)
find_path(CALIBVAL_LAPACKE_INCLUDE lapacke.h PATH_SUFFIXES openblas REQUIRED)

add_library(calibval_dependencies INTERFACE)
target_include_directories(calibval_dependencies SYSTEM INTERFACE
  ${CALIBVAL_CBLAS_INCLUDE} ${CALIBVAL_LAPACKE_INCLUDE})

set(CALIBVAL_HIDDEN_LIBRARIES)
set(CALIBVAL_SHARED_LIBRARIES)
set(CALIBVAL_WRAP_FLAGS)
if(CALIBVAL_SYSTEM_BLAS)
  find_library(CALIBVAL_SHARED_BLAS openblas REQUIRED)
  find_library(CALIBVAL_SHARED_LAPACKE lapacke REQUIRED)
  set(CALIBVAL_SHARED_LIBRARIES ${CALIBVAL_SHARED_LAPACKE} ${CALIBVAL_SHARED_BLAS})
  target_compile_definitions(calibval_dependencies INTERFACE CALIBVAL_SYSTEM_BLAS)
else()
  # The pthread build: the serial one gives wrong results when several threads call it.
  find_library(CALIBVAL_STATIC_BLAS NAMES openblas-pthread/libopenblas.a libopenblas.a REQUIRED)
  find_library(CALIBVAL_STATIC_LAPACKE liblapacke.a REQUIRED)
  list(APPEND CALIBVAL_HIDDEN_LIBRARIES ${CALIBVAL_STATIC_LAPACKE} ${CALIBVAL_STATIC_BLAS})
  # lib/numeric/blas.c says why.
  set(CALIBVAL_WRAP_FLAGS --wrap=getenv --wrap=blas_memory_alloc --wrap=blas_memory_free)
endif()

set(linker_flags ${CALIBVAL_WRAP_FLAGS} --exclude-libs,ALL)
list(TRANSFORM linker_flags PREPEND LINKER:)
target_link_options(calibval_dependencies INTERFACE ${linker_flags})
target_link_libraries(calibval_dependencies INTERFACE
  ${CALIBVAL_HIDDEN_LIBRARIES} ${CALIBVAL_SHARED_LIBRARIES} Threads::Threads m)
