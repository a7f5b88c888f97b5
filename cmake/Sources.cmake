# How sources are compiled: the warnings, and the functions by which a folder adds its files to the library.
add_compile_definitions(_DEFAULT_SOURCE)
# At -O3, gcc 12 may keep a pair of integers in an MMX register and leave it in use, after which all arithmetic in long
# double gives NaN, the caller's too.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    add_compile_options("$<$<COMPILE_LANG_AND_ID:C,GNU>:-mno-mmx>")
endif()

function(plu_strict_warnings target)
    target_compile_options(${target} PRIVATE
        "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wconversion;-Wshadow>"
        "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wall;-Wextra>"
        "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wconversion>")
    if(PANELLU_WERROR)
        target_compile_options(${target} PRIVATE
            "$<$<COMPILE_LANGUAGE:C>:-Werror>" "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Werror>"
            "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
    endif()
endfunction()

# An object library whose symbols are hidden. Its part is a scalar type (S, D, C or Z), or "once".
function(plu_object_library target part)
    add_library(${target} OBJECT ${ARGN})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/SRC/include)
    target_compile_definitions(${target} PRIVATE PLU_VERSION="${PROJECT_VERSION}")
    # Complex products need not treat infinities as Annex G does; a call for each product would triple their cost.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:C,GNU>:-fcx-fortran-rules>"
        "$<$<COMPILE_LANGUAGE:C>:-fno-math-errno>")
    set_target_properties(${target} PROPERTIES
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
    plu_strict_warnings(${target})
    if(NOT part STREQUAL "once")
        target_compile_definitions(${target} PRIVATE PLU_SCALAR_${part})
    endif()
endfunction()

# The objects of the core library.
set(PANELLU_OBJECTS "")
foreach(part once S D C Z)
    plu_object_library(panellu_objects_${part} ${part})
    target_include_directories(panellu_objects_${part} PRIVATE ${PROJECT_SOURCE_DIR}/SRC)
    target_link_libraries(panellu_objects_${part} PRIVATE panellu_dependencies)
    list(APPEND PANELLU_OBJECTS $<TARGET_OBJECTS:panellu_objects_${part}>)
endforeach()

function(plu_add_sources parts)
    foreach(part ${parts})
        target_sources(panellu_objects_${part} PRIVATE ${ARGN})
    endforeach()
    if(COMMAND plu_emulate_kernels)
        plu_emulate_kernels(${ARGN})
    endif()
endfunction()

function(plu_sources)
    plu_add_sources(once ${ARGN})
endfunction()

function(plu_typed_sources)
    plu_add_sources("S;D;C;Z" ${ARGN})
endfunction()

function(plu_real_sources)
    plu_add_sources("S;D" ${ARGN})
endfunction()
