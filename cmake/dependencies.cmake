# rowmill_dependencies carries the libraries, and ROWMILL_WITH_<NAME> for each optional one found.
find_package(Threads REQUIRED)
find_package(EXPAT REQUIRED)
find_package(ZLIB REQUIRED)

add_library(rowmill_dependencies INTERFACE)
target_include_directories(rowmill_dependencies INTERFACE include src)
target_link_libraries(rowmill_dependencies INTERFACE Threads::Threads EXPAT::EXPAT ZLIB::ZLIB m
                                                     ${CMAKE_DL_LIBS})

function(rowmill_optional name header library)
  option(ROWMILL_WITH_${name} "Use lib${library} if it is installed" ON)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${library})
  if(ROWMILL_WITH_${name} AND ${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    target_compile_definitions(rowmill_dependencies INTERFACE ROWMILL_WITH_${name})
    target_include_directories(rowmill_dependencies SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
    target_link_libraries(rowmill_dependencies INTERFACE ${${name}_LIBRARY})
  else()
    message(STATUS "Building without lib${library}")
  endif()
endfunction()

rowmill_optional(ISAL isa-l/igzip_lib.h isal)
rowmill_optional(BZIP2 bzlib.h bz2)
rowmill_optional(LIBARCHIVE archive.h archive)
rowmill_optional(PCRE2 pcre2.h pcre2-8)
