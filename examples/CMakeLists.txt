file(GLOB examples CONFIGURE_DEPENDS *.c)

# The library needs no C++ compiler, so the C++ host is built only where there is one.
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 17)
  list(APPEND examples host.cpp)
endif()

foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE calibval::calibval Threads::Threads m)
endforeach()
