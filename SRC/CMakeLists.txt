foreach(folder base micro matrix io analyze cpu gpu handle solver batch meshless mpi vanka)
    add_subdirectory(${folder})
endforeach()

file(GLOB headers CONFIGURE_DEPENDS include/*.h)
list(FILTER headers EXCLUDE REGEX "_mpi\\.h$")
plu_core_library(${headers})

add_subdirectory(cli)
add_subdirectory(eigen)
add_subdirectory(ipopt)
add_subdirectory(petsc)
add_subdirectory(superlu)
