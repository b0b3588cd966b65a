find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_include_directories(test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(test_support PUBLIC rowmill_internal ${CMOCKA_LIBRARY})

# Each test_*.c is a program of its own.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

foreach(wrapped malloc calloc realloc aligned_alloc pread64)
  target_link_options(test_failures PRIVATE LINKER:--wrap=${wrapped})
endforeach()
foreach(wrapped malloc calloc realloc)
  target_link_options(test_parquet_writer PRIVATE LINKER:--wrap=${wrapped})
endforeach()
