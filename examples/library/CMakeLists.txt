cmake_minimum_required(VERSION 3.22)
project(my_project LANGUAGES CXX)

set(GENBOUND_URL "" CACHE STRING "genbound's git repository; empty to use an installed genbound")
set(GENBOUND_TAG main CACHE STRING "Its branch, tag or commit")
if(GENBOUND_URL)
  include(FetchContent)
  FetchContent_Declare(genbound GIT_REPOSITORY ${GENBOUND_URL} GIT_TAG ${GENBOUND_TAG})
  FetchContent_MakeAvailable(genbound)
else()
  find_package(genbound 1.0 REQUIRED)
endif()

add_executable(ref ref.cpp)
target_link_libraries(ref PRIVATE genbound::theory)

add_executable(check_bound check_bound.cpp)
target_link_libraries(check_bound PRIVATE genbound::check)
