lanewise_add_test(networks SOURCES networks.cpp PLATFORMS cpu)
lanewise_add_test(tiles KERNELS SOURCES exchange.cpp warp_sort.cpp block_sort.cpp PLATFORMS emulator cuda hip)
lanewise_add_test(sort SOURCES sort.cpp segmented_sort.cpp LIBRARIES lanewise::sorting)

# Each unsupported shape must fail to compile, with its own words.
function(lanewise_add_refusal_test macro words)
  add_test(NAME refuses.${macro}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_BINARY_DIR}/include -D${macro}
                   ${CMAKE_CURRENT_SOURCE_DIR}/refused_shapes.cpp)
  set_tests_properties(refuses.${macro} PROPERTIES LABELS cpu PASS_REGULAR_EXPRESSION "${words}")
endfunction()
lanewise_add_refusal_test(ODD_WIDTH "power-of-two number of lanes")
lanewise_add_refusal_test(TOO_WIDE "cannot be wider than the device's warp")
lanewise_add_refusal_test(TOO_MANY_ITEMS "between 1 and 128 items")
lanewise_add_refusal_test(PART_OF_A_WARP "whole number of warps")
lanewise_add_refusal_test(COUNT_FOR_COMPARATOR "the comparator comes before the count")
lanewise_add_refusal_test(SHORT_KEYS "4 or 8 bytes")
