file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS src/*_kernel.c)
list(FILTER sources EXCLUDE REGEX "_kernel\\.c$")

add_library(rowmill_objects OBJECT ${sources})
target_link_libraries(rowmill_objects PRIVATE rowmill_dependencies)
set(ROWMILL_OBJECTS $<TARGET_OBJECTS:rowmill_objects>)

# Builds every *_kernel.c for one instruction set: see src/simd/kernel.h.
macro(rowmill_kernel name)
  if(kernel_sources)
    string(TOUPPER ${name} upper_name)
    add_library(rowmill_${name} OBJECT ${kernel_sources})
    target_link_libraries(rowmill_${name} PRIVATE rowmill_dependencies)
    target_compile_definitions(rowmill_${name} PRIVATE KERNEL_NAME=${name} KERNEL_IS_${upper_name})
    target_compile_options(rowmill_${name} PRIVATE ${ARGN})
    list(APPEND ROWMILL_OBJECTS $<TARGET_OBJECTS:rowmill_${name}>)
  endif()
endmacro()

rowmill_kernel(scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt -mpclmul)
  rowmill_kernel(avx2 ${avx2_flags})
  rowmill_kernel(avx512 ${avx2_flags} -mavx512f -mavx512bw -mavx512vl -mavx512dq -mavx512vbmi
                 -mavx512vbmi2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  rowmill_kernel(neon)
endif()

# With its internal symbols, for the tests.
add_library(rowmill_internal STATIC EXCLUDE_FROM_ALL ${ROWMILL_OBJECTS})
target_link_libraries(rowmill_internal PUBLIC rowmill_dependencies)

add_library(rowmill SHARED ${ROWMILL_OBJECTS})
target_link_libraries(rowmill PRIVATE rowmill_dependencies)
target_link_options(rowmill PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)
set_target_properties(rowmill PROPERTIES VERSION ${PROJECT_VERSION}
                                         SOVERSION ${PROJECT_VERSION_MAJOR})

# Visibility does not apply between the members of an archive, so the static library is one object
# whose hidden symbols have been made local.
add_custom_command(
  OUTPUT rowmill.o
  COMMAND ${CMAKE_LINKER} -r -o rowmill.o ${ROWMILL_OBJECTS}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden rowmill.o
  DEPENDS rowmill_internal
  COMMAND_EXPAND_LISTS)
add_library(rowmill_static STATIC rowmill.o)
target_link_libraries(rowmill_static INTERFACE ${ROWMILL_LINK_NAMES})
# A plug-in finds the library's functions in the program that loads it.
target_link_options(rowmill_static INTERFACE -rdynamic)
set_target_properties(rowmill_static PROPERTIES OUTPUT_NAME rowmill EXPORT_NAME static
                                                LINKER_LANGUAGE C)

foreach(target rowmill rowmill_static)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
add_library(rowmill::rowmill ALIAS rowmill)
add_library(rowmill::static ALIAS rowmill_static)
