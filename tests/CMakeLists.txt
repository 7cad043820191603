file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
if(GENBOUND_FUZZ)
  foreach(source ${fuzzers})
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE genbound::commands)
    target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
  return()
endif()

find_package(Catch2 REQUIRED)

function(as_test_code target)
  target_link_libraries(${target} PRIVATE Catch2::Catch2)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  genbound_sanitize_unoptimised(${target})
  genbound_warnings(${target})
endfunction()

# add_support(NAME LIBRARY SOURCE...): helpers for the tests of that library and those above it.
function(add_support name below)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC ${below})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  as_test_code(${name})
endfunction()

add_support(test_support genbound::io main.cpp support.cpp)
set_source_files_properties(support.cpp PROPERTIES COMPILE_DEFINITIONS
  "GENBOUND_PROGRAM=\"${PROJECT_BINARY_DIR}/genbound\";GENBOUND_SOURCE=\"${PROJECT_SOURCE_DIR}\"")
add_support(sim_test_support "test_support;genbound::sim" sim/support.cpp)
add_support(deep_test_support "test_support;genbound::deep;ZLIB::ZLIB" deep/support.cpp)
target_include_directories(deep_test_support SYSTEM PUBLIC ${STB_INCLUDE_DIR})

add_custom_target(genbound_tests)

# add_tests(io LIBRARY...) makes the program io_tests, of the sources in io/.
function(add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(sim|deep)/support.cpp$")
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
  as_test_code(${folder}_tests)
  add_dependencies(genbound_tests ${folder}_tests)
endfunction()

add_tests(theory)
add_tests(base)
add_tests(io)
add_tests(sim sim_test_support)
add_tests(model sim_test_support genbound::model)
add_tests(check sim_test_support genbound::check)
add_tests(measure sim_test_support genbound::measure)
add_tests(deep deep_test_support)
add_tests(reports genbound::reports)
add_tests(commands genbound::commands)
add_tests(cli deep_test_support genbound::reports)
target_include_directories(base_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_compile_options(base_tests PRIVATE -fopenmp-simd)
foreach(runs_the_program measure deep reports commands cli)
  add_dependencies(${runs_the_program}_tests genbound)
endforeach()

if(NOT GENBOUND_SANITIZE)
  # The fuzzers' entry points and the examples are compiled here too, so that they cannot rot.
  file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/library/*.cpp)
  add_library(genbound_strays OBJECT ${fuzzers} ${examples})
  target_link_libraries(genbound_strays PRIVATE genbound::commands)
  # In a unity file each entry point gets a name of its own.
  set_target_properties(genbound_strays PROPERTIES UNITY_BUILD_UNIQUE_ID LLVMFuzzerTestOneInput)
  set_source_files_properties(${examples} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  as_test_code(genbound_strays)
  add_dependencies(genbound_tests genbound_strays)
endif()

set(GENBOUND_TEST_FILTER "" CACHE STRING "Narrows each part by Catch2 tags, as in ~[long]")

# add_part(NAME FOLDER TAG [VARIABLE=value...]). Parts may run at once, so each has its own cache,
# and its threads sleep while they wait: spinning ones would starve the other parts.
function(add_part name folder tag)
  set(variables ${ARGN})
  add_test(NAME ${name} COMMAND ${folder}_tests "[${tag}]${GENBOUND_TEST_FILTER}")
  list(APPEND variables OMP_WAIT_POLICY=passive XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache/${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${variables}")
endfunction()

foreach(part theory base io sim model check measure deep reports commands cli)
  add_part(${part} ${part} ${part})
endforeach()
foreach(folder measure cli)
  add_part(${folder}-real-tables ${folder} real)
  set_tests_properties(${folder}-real-tables PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
endforeach()

# The first two are the same sources again, and the emulator has sanitizers of its own.
if(NOT GENBOUND_SANITIZE)
  foreach(part base sim model)
    add_part(${part}-without-avx ${part} ${part} GENBOUND_SIMD=baseline)
  endforeach()
  add_subdirectory(gpu)
  find_program(PYTHON_PROGRAM python3 HINTS /usr/bin) # the one that Debian's packages are for
  add_test(NAME exact-verdicts COMMAND ${PYTHON_PROGRAM} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/exact/compare.py $<TARGET_FILE:genbound> --statements 1500)
  set_tests_properties(exact-verdicts PROPERTIES SKIP_REGULAR_EXPRESSION "No module named 'mpmath'")
  add_test(NAME models-against-python COMMAND ${PYTHON_PROGRAM} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/model/compare.py $<TARGET_FILE:genbound>)
  if(NOT GENBOUND_WERROR) # CI sets this, and must not skip
    set_tests_properties(models-against-python PROPERTIES SKIP_REGULAR_EXPRESSION "No module named")
  endif()
endif()
