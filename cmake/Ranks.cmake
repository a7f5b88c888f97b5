# plu_mpi_test(NAME RANKS COMMAND...) adds a test that runs a command on ranks of this machine.
function(plu_mpi_test name ranks)
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} ${ARGN})
    plu_mpi_test_properties(${name} ${ranks})
endfunction()

# There may be more ranks than cores, and the user may be root. Open MPI's own leaks would fail the address sanitizer.
function(plu_mpi_test_properties name ranks)
    set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
        OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
        OMPI_MCA_odls_base_sigkill_timeout=0 OMP_WAIT_POLICY=passive
        PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none
        ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1)
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${environment}" PROCESSORS ${ranks} SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS "cpu;mpi")
endfunction()
