# kaon_find_dependency(NAME [find_package's arguments]) finds a package that the library links, and has the installed
# package find it again. The library is static, so that includes the private ones.

set(KAON_FIND_DEPENDENCIES "")

macro(kaon_find_dependency name)
  find_package(${name} REQUIRED ${ARGN})
  string(JOIN " " kaon_arguments ${name} ${ARGN})
  if(${name}_DIR)
    string(APPEND kaon_arguments " PATHS [==[${${name}_DIR}]==]")
  endif()
  string(APPEND KAON_FIND_DEPENDENCIES "find_dependency(${kaon_arguments})\n")
endmacro()
