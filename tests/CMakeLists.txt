file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
if(GENBOUND_FUZZ)
  foreach(source ${fuzzers})
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE genbound::check genbound::deep genbound::measure)
    target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
  return()
endif()

find_package(Catch2 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp theory/*.cpp io/*.cpp sim/*.cpp check/*.cpp measure/*.cpp
  deep/*.cpp reports/*.cpp cli/*.cpp)
add_executable(genbound_tests ${sources})
set_target_properties(genbound_tests PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  if(source MATCHES "/(deep|cli|check|sim)/[^/]*$")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
  elseif(NOT source MATCHES "/main.cpp$")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP rest)
  endif()
endforeach()
# The fuzzers' entry points and the examples are compiled here too, so that they cannot rot.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/library/*.cpp)
add_library(genbound_strays OBJECT ${fuzzers} ${examples})
set_target_properties(genbound_strays PROPERTIES UNITY_BUILD OFF)
foreach(target genbound_tests genbound_strays)
  target_link_libraries(${target} PRIVATE genbound::check genbound::deep genbound::measure genbound::reports
    Catch2::Catch2)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  genbound_sanitize_unoptimised(${target})
  genbound_warnings(${target})
endforeach()
target_include_directories(genbound_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${STB_INCLUDE_DIR})
target_compile_definitions(genbound_tests PRIVATE
  GENBOUND_PROGRAM="$<TARGET_FILE:genbound>" GENBOUND_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(genbound_tests genbound)
if(NOT GENBOUND_SANITIZE)
  add_dependencies(genbound_tests genbound_strays)
endif()

set(GENBOUND_TEST_FILTER "" CACHE STRING "Narrows each part by Catch2 tags, as in ~[long]")

# add_part(NAME [TAG] [VARIABLE=value...]). Parts may run at once, so each has its own cache, and its
# threads sleep while they wait: spinning ones would starve the other parts.
function(add_part name)
  set(variables ${ARGN})
  list(POP_FRONT variables tag)
  if(NOT tag)
    set(tag ${name})
  endif()
  add_test(NAME ${name} COMMAND genbound_tests "[${tag}]${GENBOUND_TEST_FILTER}")
  list(APPEND variables OMP_WAIT_POLICY=passive XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache/${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${variables}")
endfunction()

foreach(part theory io sim check measure deep reports cli)
  add_part(${part})
endforeach()
add_part(real-tables real)
set_tests_properties(real-tables PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")

# The first is sim's source again, and the emulator has sanitizers of its own.
if(NOT GENBOUND_SANITIZE)
  add_part(sim-without-avx sim GENBOUND_SIMD=baseline)
  add_subdirectory(gpu)
  find_program(PYTHON_PROGRAM python3 HINTS /usr/bin) # the one that Debian's packages are for
  add_test(NAME exact-verdicts COMMAND ${PYTHON_PROGRAM} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/exact/compare.py $<TARGET_FILE:genbound> --statements 1500)
  set_tests_properties(exact-verdicts PROPERTIES SKIP_REGULAR_EXPRESSION "No module named 'mpmath'")
endif()
