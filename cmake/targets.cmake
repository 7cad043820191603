if(GENBOUND_SANITIZE OR GENBOUND_FUZZ)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
    $<$<BOOL:${GENBOUND_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
endif()

function(genbound_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
    # `omp simd` is a wish, which clang cannot always grant.
    $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>
    # GCC takes the sources of a unity build for headers.
    $<$<AND:$<CXX_COMPILER_ID:GNU>,$<BOOL:${GENBOUND_UNITY}>>:-Wno-subobject-linkage>
    $<$<BOOL:${GENBOUND_WERROR}>:-Werror>)
endfunction()

# genbound_library(sim a.cpp ...) makes the target genbound::sim.
function(genbound_library name)
  add_library(genbound_${name} STATIC ${ARGN})
  add_library(genbound::${name} ALIAS genbound_${name})
  set_target_properties(genbound_${name} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY GENBOUND_LIBRARIES genbound_${name})
  target_include_directories(genbound_${name} PRIVATE ${PROJECT_SOURCE_DIR}
    INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_compile_features(genbound_${name} PUBLIC cxx_std_20)
  genbound_warnings(genbound_${name})
endfunction()

# genbound_embed(target a.toml ...) lets a source `#include "a.toml.inc"`, which expands to
# `{"a.toml", "<its text>"}`.
function(genbound_embed target)
  foreach(path ${ARGN})
    get_filename_component(name ${path} NAME)
    file(READ ${path} text)
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc
         CONTENT "{\"@name@\", R\"embedded(@text@)embedded\"}" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# For code that runs once a command: it builds in half the time, and runs no slower to the eye.
function(genbound_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# For code without hot loops: under the sanitizers, optimising it takes longer than running it.
function(genbound_sanitize_unoptimised target)
  target_compile_options(${target} PRIVATE $<$<BOOL:${GENBOUND_SANITIZE}>:-O0>)
endfunction()
