cmake_minimum_required(VERSION 3.22)
project(genbound VERSION 0.1.0 LANGUAGES CXX)

option(GENBOUND_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GENBOUND_WERROR "Treat warnings as errors" OFF)
option(GENBOUND_FUZZ "Build the fuzzers, with sanitizers (needs clang)" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(theory)
add_subdirectory(io)
add_subdirectory(sim)
add_subdirectory(check)
add_subdirectory(reports)
add_subdirectory(cli)
#LATER
