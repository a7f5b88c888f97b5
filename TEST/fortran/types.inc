! types.inc: the body of a test of the calls on arrays of SCALAR with indices of kind INDEX_KIND, against dense algebra.
  use, intrinsic :: iso_fortran_env
  use panellu
  use checks
  implicit none
  integer, parameter :: ik = INDEX_KIND
  integer(ik), parameter :: n = 5
  type(plu_solver) :: s
  SCALAR :: a(n, n), b(n, 2), x(n, 2)
  SCALAR, allocatable :: values(:)
  integer(ik), allocatable :: row(:), col(:), starts(:)
  real(real64) :: tolerance
  integer(ik) :: i, j

  tolerance = 500*epsilon(abs(a))
  do concurrent(i=1:n, j=1:n)
    a(i, j) = merge(cmplx(merge(20 + i, i - 2*j - 1, i == j), i), (0.0, 0.0), abs(i - j) < 2 .or. j == n)
  end do
  b = reshape([(cmplx(i, 3 - i), i=1, 2*n)], shape(b))
  call list_entries()
  call ok(s, plu_create(s))
  call test_formats()
  call test_solves()
  call test_factors()
  call test_schur()
  call test_null_space()
  call plu_destroy(s)
  call ok(s, plu_create(s))
  call test_batches()
  call plu_destroy(s)

contains

  subroutine list_entries()
    values = pack(transpose(a), abs(transpose(a)) > 0)
    row = pack(spread([(i, i=1, n)], 1, n), abs(transpose(a)) > 0)
    col = pack(spread([(i, i=1, n)], 2, n), abs(transpose(a)) > 0)
    starts = [(1 + count(row < i, kind=ik), i=1, n + 1)]
  end subroutine

  subroutine near(found, wanted, what)
    SCALAR, intent(in) :: found(:, :), wanted(:, :)
    character(*), intent(in) :: what
    call expect(all(abs(found - wanted) <= tolerance*maxval(abs(wanted))), what)
  end subroutine

  subroutine solves(matrix, what)
    SCALAR, intent(in) :: matrix(:, :)
    character(*), intent(in) :: what
    x = 0
    call ok(s, plu_solve(s, b, x))
    call near(matmul(matrix, x), b, what)
  end subroutine

  ! Member k is (k - 2) A, so the second is singular.
  subroutine test_batches()
    SCALAR :: members(size(values), 4), given(n, 2, 4), found(n, 2, 4)
    integer :: statuses(4), k
    integer(int64) :: positive(4), negative(4), zero(4)
    real(real64) :: errors(4)
    members = spread(values, 2, 4)*spread([-1, 0, 1, 2], 1, size(values))
    given = spread(b, 3, 4)
    call expect(plu_factor_batch(s, n, starts, col, members, statuses=statuses) == PLU_SINGULAR, 'a singular member')
    call expect(all(statuses == [PLU_OK, PLU_SINGULAR, PLU_OK, PLU_OK]), 'the statuses')
    call expect(index(plu_message(s), 'member 2:') == 1, 'members count from 1')
    members(:, 2) = 3*values
    call ok(s, plu_factor_batch(s, n, starts, col, members, chosen=statuses /= PLU_OK))
    call ok(s, plu_solve_batch(s, given, found, PLU_TRANSPOSE, errors=errors))
    call near(matmul(transpose(a), 3*found(:, :, 2)), b, 'a batch of matrices')
    call expect(all(errors < tolerance), 'the errors')
    call ok(s, plu_solve_batch(s, given(:, 2, :), found(:, 1, :)))
    call near(matmul(a, 2*found(:, 1:1, 4)), b(:, 2:2), 'a batch of vectors')
    call expect(plu_solve_batch(s, given, found(:, :, 1:3)) == PLU_ERR_ARG, 'too few members')
    call expect(index(plu_message(s), 'numbers of members') > 0, 'the message on too few members')
    members(:n, :) = spread([-1, 1, 1, 1, 1], 2, 4)*spread([(k*k - 5, k=1, 4)], 1, n)
    call ok(s, plu_factor_batch(s, n, [(i, i=1, n)], [(i, i=1, n)], members(:n, :), PLU_TRIPLETS))
    call ok(s, plu_inertia_batch(s, positive, negative, zero))
    call expect(all(negative == [4, 4, 1, 1] .and. positive == n - negative .and. zero == 0), 'the inertia of a batch')
  end subroutine

  subroutine test_formats()
    call ok(s, plu_factor(s, n, row, col, values, PLU_TRIPLETS))
    call solves(a, 'triplets')
    call ok(s, plu_factor(s, n, col, starts, values, PLU_CSC))
    call solves(transpose(a), 'CSC')
    call ok(s, plu_factor(s, n, starts - 1, col - 1, values, base=0))
    call solves(a, 'base 0')
    call ok(s, plu_analyze(s, n, starts, col))
    call ok(s, plu_set_ordering(s, [(i, i=n, 1, -1)]))
    call ok(s, plu_analyze(s, n, starts, col, values))
    call ok(s, plu_factor(s, n, [starts, starts], [col, col], [values, values]))
    call solves(a, 'CSR in arrays with room to spare')
    call ok(s, plu_set_ordering(s, col(:0)))
  end subroutine

  subroutine test_solves()
    SCALAR :: wide(2*n, 2)
    real(real64), allocatable :: bounds(:)
    real(real64) :: bound
    call ok(s, plu_solve(s, b, x, PLU_TRANSPOSE))
    call near(matmul(transpose(a), x), b, 'transposed')
    x = b
    call ok(s, plu_solve_in_place(s, x, PLU_CONJUGATE_TRANSPOSE))
    call near(matmul(transpose(CONJUGATE(a)), x), b, 'conjugated, in place')
    wide = 7
    call ok(s, plu_solve(s, b, wide(::2, :)))
    call near(matmul(a, wide(::2, :)), b, 'a section')
    call expect(all(wide(2::2, :) == 7), 'the gaps of a section')
    x = b
    call ok(s, plu_solve(s, b(:, 1), x(:, 1)))
    call ok(s, plu_solve_in_place(s, x(:, 2)))
    call near(matmul(a, x), b, 'vectors')
    x(:, 2) = 2*x(:, 2)
    call ok(s, plu_forward_error(s, b, x, bounds))
    call ok(s, plu_forward_error(s, b(:, 2), x(:, 2), bound))
    call expect(bounds(1) < tolerance .and. bounds(2) > 0.4 .and. bound > 0.4, 'forward errors')
    call ok(s, plu_backward_error(s, b, x, bounds))
    call ok(s, plu_backward_error(s, b(:, 2), x(:, 2), bound))
    call expect(bounds(1) < tolerance .and. bounds(2) > 0.1 .and. bound > 0.1, 'backward errors')
  end subroutine

  subroutine test_factors()
    type(plu_factors) :: f
    SCALAR, allocatable :: l_values(:), u_values(:)
    SCALAR :: l(n, n), u(n, n), scaled(n, n), pivots(n)
    complex(real64) :: mantissa
    integer(int64) :: power, rows(n), cols(n)
    call ok(s, plu_get_factors(s, f, l_values, u_values))
    l = 0
    u = 0
    do i = 1, n
      l(f%l_rows(f%l_starts(i):f%l_starts(i + 1) - 1), i) = l_values(f%l_starts(i):f%l_starts(i + 1) - 1)
      u(i, f%u_cols(f%u_starts(i):f%u_starts(i + 1) - 1)) = u_values(f%u_starts(i):f%u_starts(i + 1) - 1)
      scaled(i, :) = f%row_scale(i)*a(i, :)*f%col_scale
    end do
    call near(matmul(l, u), scaled(f%row_order, f%col_order), 'L U')
    call ok(s, plu_get_orders(s, rows, cols))
    call expect(all(rows == f%row_order .and. cols == f%col_order), 'the orders')
    call expect(plu_get_orders(s, rows(2:), cols) == PLU_ERR_ARG, 'an order that is too short')
    call ok(s, plu_get_pivots(s, pivots))
    call ok(s, plu_determinant(s, mantissa, power))
    call expect(abs(product(pivots)/(mantissa*10.0_real64**power) - 1) < tolerance, 'pivots and determinant')
  end subroutine

  subroutine test_schur()
    SCALAR :: complement(1, 1), g(1, 2), again(1), column(n, 1)
    call ok(s, plu_set_schur(s, [2_ik]))
    call ok(s, plu_factor(s, n, starts, col, values))
    call ok(s, plu_schur(s, complement))
    call ok(s, plu_schur_forward(s, b, g))
    call ok(s, plu_schur_backward(s, b, g/complement(1, 1), x))
    call near(matmul(a, x), b, 'a solve by the Schur complement')
    call ok(s, plu_schur_forward(s, b(:, 2), again, PLU_TRANSPOSE))
    call ok(s, plu_schur_backward(s, b(:, 2), again/complement(1, 1), column(:, 1), PLU_TRANSPOSE))
    call near(matmul(transpose(a), column), b(:, 2:), 'the same, transposed')
    call ok(s, plu_set_schur(s, col(:0)))
  end subroutine

  ! A ring whose rows and columns all sum to zero.
  subroutine test_null_space()
    SCALAR :: ones(n, 1), basis(n, 1)
    integer(int64) :: deficiency, positive, negative, zero
    ones = 1
    a = 0
    do i = 1, n
      a(i, [i, mod(i, n) + 1]) = [1, -1]
    end do
    call list_entries()
    call ok(s, plu_factor(s, n, starts, col, values))
    call expect(plu_solve(s, b, x) == PLU_SINGULAR, 'no solution without the null space')
    call ok(s, plu_rank_deficiency(s, deficiency))
    call expect(deficiency == 1, 'the rank deficiency')
    call ok(s, plu_get_null_space(s, basis, PLU_TRANSPOSE))
    call near(basis, ones, 'the left null vector')
    call ok(s, plu_set_null_space(s, ones(:, 1)))
    call ok(s, plu_solve(s, b, x))
    call near(matmul(a, x), b - spread(sum(b, 1)/n, 1, n), 'a projected solve')
    call refused(s, plu_set_null_space(s, ones, left=b), 'left null space')
    call ok(s, plu_set_null_space(s))
    call expect(plu_solve(s, b, x) == PLU_SINGULAR, 'the null space is taken back')
    call expect(plu_inertia(s, positive, negative, zero) == PLU_ERR_ARG, 'no inertia without symmetry')
    a = a + transpose(a)
    do i = 1, n
      a(i, i) = 1
    end do
    call list_entries()
    call ok(s, plu_factor(s, n, starts, col, values))
    call ok(s, plu_inertia(s, positive, negative, zero))
    call expect(positive == 4 .and. negative == 1 .and. zero == 0, 'the inertia of 1 - 2 cos(2 pi k/5)')
  end subroutine
