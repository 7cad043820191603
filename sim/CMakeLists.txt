genbound_library(sim BUT model)
target_link_libraries(genbound_sim
  PUBLIC genbound::theory genbound::io Boost::headers
  PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)
# Trials are the unit of parallel work; threads inside Eigen would change the order of sums.
target_compile_definitions(genbound_sim PRIVATE EIGEN_DONT_PARALLELIZE)
target_compile_options(genbound_sim PRIVATE ${GENBOUND_VECTOR_OPTIONS})
target_compile_options(genbound_sim INTERFACE -fopenmp-simd)
# Otherwise GCC undoes the interleaving of operations in kernels such as sgd/sines.hpp.
target_compile_options(genbound_sim PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
genbound_inline_sparingly(genbound_sim)

add_subdirectory(model)
