# A user's project. It finds an installed library, or fetches and builds the one at GIT_URL.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(calibval GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(calibval)
else()
  find_package(calibval 1 REQUIRED)
endif()

add_executable(shared ${PROGRAM})
target_link_libraries(shared calibval::calibval)
add_executable(static ${PROGRAM})
target_link_libraries(static calibval::static)
