# For find_package(poolhall). Link one of these:
#   poolhall::poolhall  the shared library, which also replaces malloc
#   poolhall::static    the same, linked into the program
#   poolhall::engine    pools and arenas alone, linked into the program
#   poolhall::dynamic   no library: poolhall_dynamic.h finds poolhall if it is preloaded

if(TARGET poolhall::poolhall)
  return()
endif()

get_filename_component(_poolhall_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  set(_poolhall_libraries "${_poolhall_prefix}/lib32")
else()
  set(_poolhall_libraries "${_poolhall_prefix}/lib")
endif()
if(NOT EXISTS "${_poolhall_libraries}/libpoolhall.so")
  set(poolhall_FOUND FALSE)
  set(poolhall_NOT_FOUND_MESSAGE "${_poolhall_libraries} has no poolhall; the 32-bit one needs gcc-multilib")
  return()
endif()

function(_poolhall_add name kind file)
  add_library(poolhall::${name} ${kind} IMPORTED)
  set_target_properties(poolhall::${name} PROPERTIES
    IMPORTED_LOCATION "${_poolhall_libraries}/${file}"
    INTERFACE_INCLUDE_DIRECTORIES "${_poolhall_prefix}/include")
endfunction()

_poolhall_add(poolhall SHARED libpoolhall.so)
_poolhall_add(static STATIC libpoolhall.a)
_poolhall_add(engine STATIC libpoolhall-engine.a)

add_library(poolhall::dynamic INTERFACE IMPORTED)
set_target_properties(poolhall::dynamic PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${_poolhall_prefix}/include"
  INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")

# A program that calls malloc only through other libraries would otherwise be linked without it.
set_property(TARGET poolhall::static PROPERTY INTERFACE_LINK_OPTIONS "LINKER:-u,malloc")
set_property(TARGET poolhall::poolhall PROPERTY INTERFACE_LINK_OPTIONS
  "LINKER:--push-state,--no-as-needed,${_poolhall_libraries}/libpoolhall.so,--pop-state")
