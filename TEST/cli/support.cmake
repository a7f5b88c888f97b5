# What the command's test scripts share. They get PANELLU (the program), DATA (a folder) and WORK (a scratch folder).
cmake_minimum_required(VERSION 3.22)
file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${WORK})
unset(ENV{PANELLU_OPTIONS})

# Runs the program, requires the exit status, and leaves its two outputs in `out` and `err`.
function(run expected)
    execute_process(COMMAND ${launcher} ${PANELLU} ${ARGN} WORKING_DIRECTORY ${WORK}
        RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE err)
    if(NOT status STREQUAL expected)
        message(SEND_ERROR "panellu ${ARGN}: exit status ${status}, not ${expected}\n${out}${err}")
    endif()
    set(out "${out}" PARENT_SCOPE)
    set(err "${err}" PARENT_SCOPE)
endfunction()

function(expect_match text pattern)
    if(NOT text MATCHES "${pattern}")
        message(SEND_ERROR "'${pattern}' is not in:\n${text}")
    endif()
endfunction()

# A failure that prints its cause on standard error, and nothing on standard output.
function(refuse expected cause)
    run(${expected} ${ARGN})
    expect_match("${err}" "^panellu: .*${cause}")
    expect_match("[${out}]" "^\\[\\]$")
endfunction()

# expect_json(seconds.factor GREATER 0) tests a member of the object in `out`.
function(expect_json key relation expected)
    string(REPLACE . ";" path ${key})
    string(JSON found GET "${out}" ${path})
    if(NOT "${found}" ${relation} "${expected}")
        message(SEND_ERROR "${key} is '${found}', which is not ${relation} '${expected}'")
    endif()
endfunction()

# write_market(b.mtx "array real general" "2 1" 5 7) takes the file's lines.
function(write_market name kind)
    list(JOIN ARGN "\n" lines)
    file(WRITE ${WORK}/${name} "%%MatrixMarket matrix ${kind}\n${lines}\n")
endfunction()

# The numbers in a Matrix Market array are these whole numbers, none of them zero, to within 1e-9.
function(expect_array name)
    file(STRINGS ${WORK}/${name} lines REGEX "^[^%]")
    list(POP_FRONT lines)
    string(REPLACE " " ";" numbers "${lines}")
    foreach(found expected IN ZIP_LISTS numbers ARGN)
        string(REGEX MATCH "^-" sign "${expected}")
        string(REGEX REPLACE "^-" "" size "${expected}")
        math(EXPR below "${size} - 1")
        set(inner ${sign}${below}.999999999)
        set(outer ${expected}.000000001)
        if(NOT ((found GREATER inner AND found LESS outer) OR (found LESS inner AND found GREATER outer)))
            message(SEND_ERROR "${name} holds ${numbers}, not ${ARGN}")
        endif()
    endforeach()
endfunction()

function(expect_absent name)
    if(EXISTS ${WORK}/${name})
        message(SEND_ERROR "${name} should not have been written")
    endif()
endfunction()
