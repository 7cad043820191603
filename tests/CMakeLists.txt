file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
if(GENBOUND_FUZZ)
  foreach(source ${fuzzers})
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE genbound::check genbound::deep genbound::measure)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
  return()
endif()

find_package(Catch2 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp theory/*.cpp io/*.cpp sim/*.cpp check/*.cpp measure/*.cpp
  deep/*.cpp reports/*.cpp cli/*.cpp)
add_executable(genbound_tests ${sources})
# The fuzzers' entry points are compiled here too, so that they cannot rot.
add_library(genbound_fuzz_targets OBJECT ${fuzzers})
foreach(target genbound_tests genbound_fuzz_targets)
  target_link_libraries(${target} PRIVATE genbound::check genbound::deep genbound::measure genbound::reports
    Catch2::Catch2)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  genbound_warnings(${target})
endforeach()
target_include_directories(genbound_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_compile_definitions(genbound_tests PRIVATE
  GENBOUND_PROGRAM="$<TARGET_FILE:genbound>" GENBOUND_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(genbound_tests genbound genbound_fuzz_targets)

# add_part(NAME [TAG] [VARIABLE=value...]). Parts may run at once, so each has its own cache, and its
# threads sleep while they wait: spinning ones would starve the other parts.
function(add_part name)
  set(variables ${ARGN})
  list(POP_FRONT variables tag)
  if(NOT tag)
    set(tag ${name})
  endif()
  add_test(NAME ${name} COMMAND genbound_tests "[${tag}]")
  list(APPEND variables OMP_WAIT_POLICY=passive XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache/${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${variables}")
endfunction()

foreach(part theory io sim check measure deep reports cli)
  add_part(${part})
endforeach()
add_part(sim-without-avx sim GENBOUND_SIMD=baseline)
add_part(real-tables real)
set_tests_properties(real-tables PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")

add_subdirectory(gpu)
