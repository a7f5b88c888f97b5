# panellu-mpi on three ranks: one of them reports and writes, and all end with the status that panellu has.
include(${CMAKE_CURRENT_LIST_DIR}/../cli/support.cmake)
string(REPLACE "," ";" launcher "${LAUNCHER}")

run(0 solve ${DATA}/demo.rua --device cpu --output x.mtx --json)
expect_match("${out}" "^{[^\n]*}\n$")
expect_json(n EQUAL 64)
expect_json(nnz EQUAL 288)
expect_json(backward_error LESS 1e-14)
foreach(k RANGE 1 64)
    list(APPEND counting ${k})
endforeach()
expect_array(x.mtx ${counting})

run(0 bench helm3d_6 --device cpu --coordinates --json)
expect_match("${out}" "^{[^\n]*}\n$")
expect_json(status STREQUAL ok)
expect_json(seconds.refactor GREATER 0)

write_market(empty_row.mtx "coordinate real general" "3 3 3" "1 1 4" "1 2 1" "3 3 6")
execute_process(COMMAND ${SERIAL} solve empty_row.mtx WORKING_DIRECTORY ${WORK} RESULT_VARIABLE singular
    OUTPUT_QUIET ERROR_QUIET)
run(${singular} solve empty_row.mtx)
string(REGEX MATCHALL "has no nonzero entry" reports "${out}${err}")
expect_match("${singular} ${reports}" "^[1-9] has no nonzero entry$")
