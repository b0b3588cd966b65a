function(bench_program name)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(bench bench_${name})
endfunction()

add_custom_target(bench)
bench_program(touch)
bench_program(bare_expat EXPAT::EXPAT)
bench_program(bare_isal isal)
bench_program(drain rowmill)

# Compiled as the adapters' AVX2 kernels are, with every way to get memory counted.
bench_program(put_rows rowmill_internal)
target_compile_options(bench_put_rows PRIVATE ${avx2_flags})
foreach(allocator malloc calloc realloc aligned_alloc mmap64)
  target_link_options(bench_put_rows PRIVATE LINKER:--wrap=${allocator})
endforeach()
