# rowmill_dependencies carries the libraries, and ROWMILL_WITH_<NAME> for each optional one found.
# ROWMILL_LINK_NAMES lists them again, for the users of the static library.
find_package(Threads REQUIRED)
find_package(EXPAT REQUIRED)
find_package(ZLIB REQUIRED)

add_library(rowmill_dependencies INTERFACE)
target_include_directories(rowmill_dependencies INTERFACE include src)
target_link_libraries(rowmill_dependencies INTERFACE Threads::Threads EXPAT::EXPAT ZLIB::ZLIB m
                                                     ${CMAKE_DL_LIBS})

set(ROWMILL_LINK_NAMES expat z m pthread ${CMAKE_DL_LIBS})

# The libraries follow the header, each before those that it uses.
function(rowmill_optional name header)
  option(ROWMILL_WITH_${name} "Use ${header} and its library if they are installed" ON)
  find_path(${name}_INCLUDE_DIR ${header})
  set(found ${${name}_INCLUDE_DIR})
  set(libraries)
  foreach(library ${ARGN})
    find_library(${library}_LIBRARY ${library})
    list(APPEND libraries ${${library}_LIBRARY})
  endforeach()
  if(ROWMILL_WITH_${name} AND found AND NOT libraries MATCHES "-NOTFOUND")
    target_compile_definitions(rowmill_dependencies INTERFACE ROWMILL_WITH_${name})
    target_include_directories(rowmill_dependencies SYSTEM INTERFACE ${found})
    target_link_libraries(rowmill_dependencies INTERFACE ${libraries})
    set(ROWMILL_LINK_NAMES ${ARGN} ${ROWMILL_LINK_NAMES} PARENT_SCOPE)
  else()
    message(STATUS "Building without ${header}")
  endif()
endfunction()

# The shared libarchive needs libxml2, and through it ICU, for formats that rowmill does not read.
option(ROWMILL_STATIC_LIBARCHIVE "Link only the parts of libarchive that are used" OFF)
if(ROWMILL_STATIC_LIBARCHIVE)
  find_library(STATIC_ARCHIVE_LIBRARY libarchive.a REQUIRED)
  add_library(archive_parts STATIC IMPORTED)
  set_target_properties(archive_parts PROPERTIES IMPORTED_LOCATION ${STATIC_ARCHIVE_LIBRARY})
  target_link_libraries(archive_parts INTERFACE zstd lz4 lzma bz2 z nettle)
  set(archive_LIBRARY archive_parts)
endif()

rowmill_optional(ISAL isa-l/igzip_lib.h isal)
rowmill_optional(LIBARCHIVE archive.h archive)
rowmill_optional(BZIP2 bzlib.h bz2)
rowmill_optional(PCRE2 pcre2.h pcre2-8)

# These are the codecs of the output, of which zstd and lz4 also decode input, and the hash of
# Parquet's bloom filters, which is compiled in from its header.
rowmill_optional(SNAPPY snappy-c.h snappy)
rowmill_optional(ZSTD zstd.h zstd)
rowmill_optional(LZ4 lz4hc.h lz4)
rowmill_optional(BROTLI brotli/encode.h brotlienc brotlidec brotlicommon)
rowmill_optional(XXHASH xxhash.h)
