find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(genbound_python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
set_target_properties(genbound_python PROPERTIES OUTPUT_NAME _core)
target_link_libraries(genbound_python PRIVATE genbound::commands)
target_include_directories(genbound_python PRIVATE ${PROJECT_SOURCE_DIR})
genbound_warnings(genbound_python)
genbound_optimise_lightly(genbound_python)

# PyTorch has other versions of some of our libraries. With nothing but the entry point exported, no
# template or inline function of ours can take the place of one of theirs, nor theirs of ours.
set(exported ${CMAKE_CURRENT_BINARY_DIR}/exported.map)
file(CONFIGURE OUTPUT ${exported} CONTENT "{ global: PyInit__core; local: *; };\n")
target_link_options(genbound_python PRIVATE LINKER:--version-script=${exported})
