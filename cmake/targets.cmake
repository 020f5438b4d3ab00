# The instruction sets that lane code is compiled for. Linking motu_target_NAME selects one; code that
# links none gets the scalar lanes.
function(motu_define_target name lanes)
  add_library(motu_target_${name} INTERFACE)
  target_compile_definitions(motu_target_${name} INTERFACE MOTU_TARGET=${name} MOTU_LANES=${lanes} HWY_DISABLE_PCLMUL_AES
                                                           HWY_COMPILE_ONLY_STATIC)
  target_compile_options(motu_target_${name} INTERFACE ${ARGN})
  target_link_libraries(motu_target_${name} INTERFACE motu_headers hwy::hwy)
  set(MOTU_TARGETS ${MOTU_TARGETS} ${name} PARENT_SCOPE)
endfunction()

motu_define_target(scalar 1)
motu_define_target(portable 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  motu_define_target(avx2 8 -march=x86-64-v3 -mtune=generic)
  motu_define_target(avx512 16 -march=x86-64-v4 -mtune=generic -mprefer-vector-width=512)
endif()
