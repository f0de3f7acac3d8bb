! Solve from Fortran with compressed rows that count from 1.
!
! The problem is -u'' = 2 on (0, 1) with u = 0 at both ends. Central differences get its solution, x (1 - x), exactly.
program fortran_solver
  use kaon
  use mpi
  implicit none
  integer, parameter :: points = 2500
  double precision, parameter :: spacing = 1d0 / (points + 1)
  integer, allocatable :: offsets(:), columns(:)
  double precision, allocatable :: values(:), x(:), load(:), u(:)
  type(kaon_solver) :: solver
  integer :: rank, ranks, provided, error, first, last, row, column, iterations

  call mpi_init_thread(mpi_thread_funneled, provided, error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)

  ! Each rank holds the rows after those of the rank before it. Columns are global, with 32 or 64 bits.
  first = points * rank / ranks + 1
  last = points * (rank + 1) / ranks
  offsets = [1]
  allocate (columns(0), values(0))
  do row = first, last
    do column = max(row - 1, 1), min(row + 1, points)
      columns = [columns, column]
      values = [values, merge(2, -1, column == row) / spacing**2]
    end do
    offsets = [offsets, size(columns) + 1]
  end do
  x = [(row * spacing, row = first, last)]
  allocate (load(size(x)), source=2d0)
  allocate (u(size(x)), source=0d0)

  call check(kaon_solver_create(solver, mpi_comm_world))
  call check(kaon_solver_set_option(solver, 'rtol', '1e-9'))
  call check(kaon_solver_set_up(solver, offsets, columns, values))
  call check(kaon_solver_solve(solver, load, u, iterations))
  if (rank == 0) print '(i0, a)', iterations, ' iterations'
  if (any(abs(u - x * (1 - x)) > 1d-7)) error stop 'the solution is wrong'

  ! New values on the same pattern reuse most of the set-up.
  call check(kaon_solver_set_values(solver, 4 * values))
  call check(kaon_solver_solve(solver, load, u))
  if (any(abs(4 * u - x * (1 - x)) > 1d-7)) error stop 'the second solution is wrong'

  call check(kaon_solver_destroy(solver))
  call mpi_finalize(error)

contains

  ! Every call returns a status. A collective one fails on all ranks alike, with the same message.
  subroutine check(status)
    integer, intent(in) :: status
    if (status /= kaon_success) error stop kaon_message()
  end subroutine

end program
