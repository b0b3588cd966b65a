add_library(fuzz_support OBJECT choices.c differ.c switches.c)
target_link_libraries(fuzz_support PUBLIC test_support)

# Calls to these go through switches.c.
foreach(name predictor_end_gap csv_parse_fast_path_scalar access_parse_fast_path_scalar
    segment_parser_parse scan_sample_start)
  target_link_options(fuzz_support INTERFACE LINKER:--wrap=${name})
endforeach()

add_custom_target(fuzzers)
file(GLOB target_sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${target_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_support)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
