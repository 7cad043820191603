genbound_library(deep_cpu)
target_include_directories(genbound_deep_cpu SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
target_link_libraries(genbound_deep_cpu PUBLIC genbound::io PRIVATE ${DNNL_LIBRARY} Threads::Threads)
# Wide vectors pass only between inlined functions, so their calling convention does not matter.
target_compile_options(genbound_deep_cpu PRIVATE
  -fopenmp-simd -ffp-contract=fast -fno-math-errno -fno-trapping-math -Wno-psabi)
# A call to memcpy costs more than the few values that its loops move.
set_source_files_properties(unfolded.cpp PROPERTIES COMPILE_OPTIONS
  $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
