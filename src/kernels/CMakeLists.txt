# One module for each target, loaded after the CPU check. Linked together, they would share one copy of each
# std:: template, which might be the AVX-512 one.
add_custom_target(motu_kernels)
foreach(target IN LISTS MOTU_TARGETS)
  add_library(motu_kernels_${target} MODULE trace.cpp wavefront.cpp)
  target_link_libraries(motu_kernels_${target} PRIVATE motu_target_${target})
  target_compile_options(motu_kernels_${target} PRIVATE -fno-strict-aliasing)
  target_link_options(motu_kernels_${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_dependencies(motu_kernels motu_kernels_${target})
endforeach()
set_source_files_properties(trace.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(wavefront.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
