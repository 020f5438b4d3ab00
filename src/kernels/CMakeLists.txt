# One module for each target, loaded after the CPU check. Linked together, they would share one copy of each
# std:: template, which might be the AVX-512 one.
add_custom_target(motu_kernels)
foreach(target IN LISTS MOTU_TARGETS)
  add_library(motu_kernels_${target} MODULE trace.cpp wavefront.cpp restyle.cpp)
  target_link_libraries(motu_kernels_${target} PRIVATE motu_target_${target})
  target_compile_options(motu_kernels_${target} PRIVATE -fno-strict-aliasing)
  target_link_options(motu_kernels_${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_dependencies(motu_kernels motu_kernels_${target})
endforeach()
set_source_files_properties(trace.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(wavefront.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
# It holds every BSDF again, for a rare use. It is linked last, so that shared inline functions are the wavefront's.
set_source_files_properties(restyle.cpp PROPERTIES COMPILE_OPTIONS -O1)

if(MOTU_CUDA)
  include(CheckLanguage)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
  check_language(CUDA) # An nvcc that is too old for the host compiler counts as none.
endif()
if(MOTU_CUDA AND CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES 90-virtual)
  enable_language(CUDA)
  add_library(motu_stages_cuda OBJECT stages.cu)
  target_link_libraries(motu_stages_cuda PRIVATE motu_headers fmt::fmt)
  target_compile_features(motu_stages_cuda PRIVATE cuda_std_20)
  target_compile_definitions(motu_stages_cuda PRIVATE MOTU_TARGET=cuda MOTU_LANES=1)
  target_compile_options(motu_stages_cuda PRIVATE --expt-relaxed-constexpr)
endif()
