genbound_library(sim
  control.cpp exact.cpp population.cpp random.cpp registry.cpp runner.cpp samples.cpp
  simulation.cpp simulator.cpp sparse_features.cpp summary.cpp
  linear/dense.cpp linear/linear.cpp linear/spectral.cpp linear/tridiagonal.cpp
  online/learners.cpp online/online.cpp online/oracle.cpp online/trial.cpp online/world.cpp
  sgd/direct.cpp sgd/gram.cpp sgd/one_step.cpp sgd/oracle.cpp sgd/outcome.cpp sgd/sgd.cpp
  sgd/sign_gram.cpp)
target_link_libraries(genbound_sim
  PUBLIC genbound::theory genbound::io Boost::headers
  PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)
target_include_directories(genbound_sim SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
# Trials are the unit of parallel work; threads inside Eigen would change the order of sums.
target_compile_definitions(genbound_sim PRIVATE EIGEN_DONT_PARALLELIZE)
# These let loops with square roots and selections vectorise. Infinities and NaN keep their meaning.
target_compile_options(genbound_sim PRIVATE -fno-math-errno -fno-trapping-math -ffp-contract=fast)
target_compile_options(genbound_sim INTERFACE -fopenmp-simd)
