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

foreach(part theory io sim check measure deep reports cli)
  add_test(NAME ${part} COMMAND genbound_tests "[${part}]")
endforeach()
add_test(NAME sim-without-avx COMMAND genbound_tests "[sim]")
set_tests_properties(sim-without-avx PROPERTIES ENVIRONMENT GENBOUND_SIMD=baseline)
add_test(NAME real-tables COMMAND genbound_tests "[real]")
set_tests_properties(real-tables PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")

add_subdirectory(gpu)
