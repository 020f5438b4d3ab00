# The operations are compiled once for each target, as modules; the test itself runs on any CPU.
motu_test_program(lanes lanes_test.cpp motu_render)
foreach(target IN LISTS MOTU_TARGETS)
  add_library(lane_probe_${target} MODULE probe.cpp)
  target_link_libraries(lane_probe_${target} PRIVATE motu_target_${target})
  add_dependencies(test_lanes lane_probe_${target})
endforeach()
