# kaon_find_dependency(NAME [PRIVATE] [find_package's arguments]) finds a package that the library links, and has the
# installed package find it again. A PRIVATE one is in no public header, so only users of a static library need it.

set(KAON_FIND_DEPENDENCIES "")

macro(kaon_find_dependency name)
  cmake_parse_arguments(kaon_dependency PRIVATE "" "" ${ARGN})
  find_package(${name} REQUIRED ${kaon_dependency_UNPARSED_ARGUMENTS})
  string(JOIN " " kaon_arguments ${name} ${kaon_dependency_UNPARSED_ARGUMENTS})
  if(${name}_DIR)
    string(APPEND kaon_arguments " PATHS [==[${${name}_DIR}]==]")
  endif()
  if(NOT kaon_dependency_PRIVATE OR NOT KAON_IS_SHARED)
    string(APPEND KAON_FIND_DEPENDENCIES "find_dependency(${kaon_arguments})\n")
  endif()
endmacro()
