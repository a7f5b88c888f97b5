plu_typed_sources(portable.c)

# The innermost loops are compiled once per instruction set, and chosen at run time.
function(plu_micro_options file)
    set_source_files_properties(${file} TARGET_DIRECTORY panellu_objects_D
        PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;${ARGN}")
endfunction()
plu_micro_options(portable.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    plu_typed_sources(avx2.c avx512.c)
    plu_micro_options(avx2.c -mavx2 -mfma)
    plu_micro_options(avx512.c -mavx512f -mfma)
endif()
