# Which GPUs the kernels are compiled for. They need compute capability 8.0, but a parent project that has enabled CUDA
# hands down the compiler's default, which is lower.

# Ampere and Ada run the first, Hopper the second, and Blackwell the last two. The driver translates the second for others.
function(plu_default_architectures result compiler)
    execute_process(COMMAND ${compiler} --list-gpu-arch OUTPUT_VARIABLE known ERROR_QUIET)
    set(architectures 80-real 90)
    foreach(number 100 120)
        if(known MATCHES "compute_${number}\n")
            list(APPEND architectures ${number}-real)
        endif()
    endforeach()
    set(${result} ${architectures} PARENT_SCOPE)
endfunction()

# Those of `wanted` that are supported, or the default if there are none. Words such as `all` include unsupported ones.
function(plu_supported_architectures result compiler wanted)
    if(wanted STREQUAL "native" AND CMAKE_CUDA_ARCHITECTURES_NATIVE)
        set(wanted ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
    endif()
    set(kept "")
    set(dropped "")
    foreach(architecture ${wanted})
        if(architecture MATCHES "^([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 80)
            list(APPEND kept ${architecture})
        else()
            list(APPEND dropped ${architecture})
        endif()
    endforeach()
    if(NOT kept)
        plu_default_architectures(kept ${compiler})
    endif()
    if(NOT dropped STREQUAL "")
        message(STATUS "PanelLU: dropping CUDA architecture ${dropped}, since its kernels need 80 or later; "
            "building for ${kept}. On other GPUs it takes the CPU")
    endif()
    set(${result} ${kept} PARENT_SCOPE)
endfunction()
