# Defines calibval_dependencies: what the library links.
find_package(Threads REQUIRED)
find_path(CALIBVAL_CBLAS_INCLUDE cblas.h PATH_SUFFIXES openblas-pthread openblas REQUIRED)
find_path(CALIBVAL_LAPACKE_INCLUDE lapacke.h PATH_SUFFIXES openblas REQUIRED)
find_path(CALIBVAL_JSON_INCLUDE json-c/json.h REQUIRED)
find_library(CALIBVAL_JSON_LIBRARY libjson-c.a REQUIRED)

add_library(calibval_dependencies INTERFACE)
target_include_directories(calibval_dependencies SYSTEM INTERFACE
  ${CALIBVAL_CBLAS_INCLUDE} ${CALIBVAL_LAPACKE_INCLUDE} ${CALIBVAL_JSON_INCLUDE})

if(CALIBVAL_SYSTEM_BLAS)
  find_library(CALIBVAL_SHARED_BLAS openblas REQUIRED)
  find_library(CALIBVAL_SHARED_LAPACKE lapacke REQUIRED)
  target_link_libraries(calibval_dependencies INTERFACE
    ${CALIBVAL_SHARED_LAPACKE} ${CALIBVAL_SHARED_BLAS})
  target_compile_definitions(calibval_dependencies INTERFACE CALIBVAL_SYSTEM_BLAS)
else()
  # The pthread build: the serial one gives wrong results when several threads call it.
  find_library(CALIBVAL_STATIC_BLAS openblas-pthread/libopenblas.a libopenblas.a REQUIRED)
  find_library(CALIBVAL_STATIC_LAPACKE liblapacke.a REQUIRED)
  target_link_libraries(calibval_dependencies INTERFACE
    ${CALIBVAL_STATIC_LAPACKE} ${CALIBVAL_STATIC_BLAS})
  target_link_options(calibval_dependencies INTERFACE
    LINKER:--wrap=getenv,--wrap=blas_memory_alloc,--wrap=blas_memory_free)
endif()

target_link_libraries(calibval_dependencies INTERFACE ${CALIBVAL_JSON_LIBRARY} Threads::Threads m)
target_link_options(calibval_dependencies INTERFACE LINKER:--exclude-libs,ALL)
