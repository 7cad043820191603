# Also a project of its own, for a machine that has only the toolkit: cmake -S gpu -B build-gpu
cmake_minimum_required(VERSION 3.22)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90)
endif()
project(genbound_cuda LANGUAGES CXX CUDA)

find_package(CUDAToolkit 12 REQUIRED)
find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${CUDNN_ROOT}/include ${CUDAToolkit_INCLUDE_DIRS})
find_library(CUDNN_LIBRARY NAMES cudnn libcudnn.so.9 HINTS ${CUDNN_ROOT}/lib ${CUDAToolkit_LIBRARY_DIR})
if(NOT CUDNN_INCLUDE_DIR OR NOT CUDNN_LIBRARY OR NOT TARGET CUDA::cublas)
  message(WARNING "No CUDA module: it needs cuBLAS and cuDNN 9, whose folder -DCUDNN_ROOT= names")
  return()
endif()

add_library(genbound_cuda MODULE
  cudnn_convolution.cpp module.cpp plan.cpp stream.cpp
  filters.cu layers.cu norm.cu plain_convolution.cu tiled_backward.cu tiled_forward.cu)
# CMake before 3.25.2 does not know that nvcc has C++20.
set_target_properties(genbound_cuda PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED OFF UNITY_BUILD OFF
  EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(genbound_cuda PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_include_directories(genbound_cuda SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
target_link_libraries(genbound_cuda PRIVATE CUDA::cudart_static CUDA::cublas ${CUDNN_LIBRARY})
target_compile_options(genbound_cuda PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers>
  $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20 -Xptxas=-warn-spills -Wno-deprecated-gpu-targets>)
if(GENBOUND_WERROR)
  target_compile_options(genbound_cuda PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Werror>
    $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
set_target_properties(genbound_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}
  CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
