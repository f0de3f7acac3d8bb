! What the Fortran module adds to the C interface: strings, optional arguments, and checks of arrays' shapes.
program module_test
  use, intrinsic :: iso_fortran_env
  use kaon
  implicit none

  call test_solver()
  call test_complex_solver()
  call test_preconditioner()
  call test_bridge()
  call test_generator()

contains

  subroutine expect(status, wanted, words)
    integer, intent(in) :: status, wanted
    character(*), intent(in) :: words
    if (status /= wanted .or. index(kaon_message(), words) == 0) error stop 'not "'//words//'" but: '//kaon_message()
  end subroutine

  subroutine test_solver()
    type(kaon_solver) :: solver
    character(20) :: padded = 'jacobi'
    real(real64) :: values(4) = [4, 1, 1, 3], b(2) = [6, 7], table(2, 2) = 0, residual
    integer :: iterations

    call expect(kaon_solver_solve(solver, b, table(:, 1)), kaon_bad_input, 'the solver is a null pointer')
    call expect(kaon_solver_create(solver), kaon_success, '')
    call expect(kaon_solver_set_option(solver, 'pc', padded), kaon_success, '')
    call expect(kaon_solver_set_up(solver, [1, 3, 5], [1, 2, 1], values), kaon_bad_input, 'columns is missing or too')
    call expect(kaon_solver_set_up(solver, [1, 3, 5], [0, 1, 0, 1], values), kaon_bad_input, '0 is outside 1 to 2')
    call expect(kaon_solver_set_up(solver, [1, 3, 5], [integer(int64) :: 1, 2, 1, 2], values), kaon_success, '')
    call expect(kaon_solver_set_values(solver, values(:3)), kaon_bad_input, 'too short')
    call expect(kaon_solver_solve(solver, b(:1), table(1, :)), kaon_bad_input, 'too short')
    call expect(kaon_solver_solve(solver, b, table(1, :), iterations, residual), kaon_success, '')
    if (any(abs(table(1, :) - [1, 2]) > 1d-12) .or. iterations /= 2 .or. residual > 1d-8) error stop 'a wrong solve'
    call expect(kaon_solver_destroy(solver), kaon_success, '')
    call expect(kaon_solver_destroy(solver), kaon_success, '')
  end subroutine

  subroutine test_complex_solver()
    type(kaon_solver) :: solver
    complex(real64) :: values(4) = [(4, 1), (0, 1), (1, 0), (3, -2)], wanted(2) = [(1, 2), (-3, 1)], b(2), x(2) = 0
    real(real64) :: reals(2) = 0

    b = matmul(wanted, reshape(values, [2, 2]))
    call expect(kaon_solver_create(solver), kaon_success, '')
    call expect(kaon_solver_set_up(solver, [1, 3, 5], [1, 2, 1, 2], values(:3)), kaon_bad_input, 'too short')
    call expect(kaon_solver_set_up(solver, [1, 3, 5], [1, 2, 1, 2], values), kaon_success, '')
    call expect(kaon_solver_solve(solver, [1d0, 1d0], reals), kaon_bad_input, 'set up for complex numbers')
    call expect(kaon_solver_set_values(solver, (0, 2) * values), kaon_success, '')
    call expect(kaon_solver_solve(solver, b, x), kaon_success, '')
    if (any(abs((0, 2) * x - wanted) > 1d-12)) error stop 'a wrong complex solve'
    call expect(kaon_solver_set_fields(solver, [0, 17]), kaon_success, '')
    call expect(kaon_solver_solve(solver, b, x), kaon_bad_input, 'row 2 has 17')
    call expect(kaon_solver_set_fields(solver, [0, 1]), kaon_success, '')
    call expect(kaon_solver_set_edges(solver, reshape([1, 2, 2, 3], [2, 2])), kaon_success, '')
    call expect(kaon_solver_solve(solver, b, x), kaon_bad_input, 'edges need the coordinates')
    call expect(kaon_solver_destroy(solver), kaon_success, '')
  end subroutine

  subroutine test_preconditioner()
    type(kaon_solver) :: solver
    real(real64) :: values(4) = [4, 1, 1, 2], z(2) = 0
    character(:), allocatable :: text

    call expect(kaon_solver_create(solver), kaon_success, '')
    call expect(kaon_solver_set_option(solver, 'role', 'preconditioner'), kaon_success, '')
    call expect(kaon_solver_set_option(solver, 'pc', 'jacobi'), kaon_success, '')
    call expect(kaon_solver_set_near_null_space(solver, reshape([1d0, 1d0, 1d0], [1, 3])), kaon_success, '')
    call expect(kaon_solver_prepare(solver), kaon_bad_input, 'no matrix')
    call expect(kaon_solver_set_matrix(solver, [1, 3, 5], [1, 2, 1, 2], values), kaon_success, '')
    call expect(kaon_solver_prepare(solver), kaon_bad_input, 'vector of length 3')
    call expect(kaon_solver_set_near_null_space(solver, reshape([1d0, 1d0], [1, 2])), kaon_success, '')
    call expect(kaon_solver_prepare(solver), kaon_success, '')
    call expect(kaon_solver_precondition(solver, [8d0, 6d0], z(:1)), kaon_bad_input, 'too short')
    call expect(kaon_solver_precondition(solver, [8d0, 6d0], z), kaon_success, '')
    if (any(abs(z - [2, 3]) > 1d-12)) error stop 'a wrong preconditioner'
    call expect(kaon_solver_describe(solver, text), kaon_success, '')
    if (index(text, 'Jacobi') == 0) error stop 'a wrong description: '//text
    call expect(kaon_solver_set_memory(solver, 2), kaon_bad_input, 'KAON_DEVICE_MEMORY')
    call expect(kaon_solver_set_memory(solver, kaon_device_memory), kaon_success, '')
    call expect(kaon_solver_precondition(solver, [8d0], z), kaon_bad_input, 'too short')
    call expect(kaon_solver_destroy(solver), kaon_success, '')
  end subroutine

  subroutine test_generator()
    type(kaon_generator) :: generator
    type(kaon_event) :: event
    real(real64) :: cross_section = 0
    character(:), allocatable :: id, description
    logical :: found
    integer :: events

    call expect(kaon_generator_create(generator), kaon_success, '')
    call expect(kaon_generator_next_event(generator, event, found), kaon_bad_input, 'the option process')
    call expect(kaon_generator_set_option(generator, 'process', 'e+ e- > z h  '), kaon_success, '')
    call expect(kaon_generator_set_option(generator, 'sqrt-s', '250'), kaon_success, '')
    call expect(kaon_generator_set_option(generator, 'events', '20'), kaon_success, '')
    call expect(kaon_generator_integrate(generator, cross_section), kaon_success, '')
    events = 0
    do
      call expect(kaon_generator_next_event(generator, event, found), kaon_success, '')
      if (.not. found) exit
      events = events + 1
      if (any(event%particles%pdg /= [-11, 11, 23, 25]) .or. size(event%weights) /= 0) error stop 'wrong particles'
      if (any(event%particles(4)%mothers /= [1, 2]) .or. event%process /= 1) error stop 'wrong mothers'
      if (abs(sum(event%particles(3:)%momentum(0)) - 250) > 1d-9) error stop 'wrong energies'
      if (abs(event%particles(4)%mass - 125) > 1d-9) error stop 'a wrong mass'
      if (abs(event%weight / cross_section - 1) > 0.1) error stop 'a wrong weight'
    end do
    if (events /= 20) error stop 'a wrong number of events'
    call expect(kaon_generator_weight_label(generator, 1, id, description), kaon_bad_input, 'outside 1 to 0')
    call expect(kaon_generator_write_events(generator, 'events.csv'), kaon_bad_input, '.lhe')
    call expect(kaon_generator_destroy(generator), kaon_success, '')
  end subroutine

  subroutine test_bridge()
    type(kaon_bridge) :: bridge
    real(real64) :: p(0:3, 4, 1), values(1), doubled(1)
    integer :: helicities(4), flows(1)

    p = reshape([5, 0, 0, 5, 5, 0, 0, -5, 5, 0, 4, 3, 5, 0, -4, -3], shape(p))
    call expect(kaon_bridge_create(bridge, 'u d > u d', card='no card'), kaon_bad_input, 'no card')
    call expect(kaon_bridge_create(bridge, 'g g > h', model='heft', complex_masses=.true.), kaon_success, '')
    call expect(kaon_bridge_destroy(bridge), kaon_success, '')
    call expect(kaon_bridge_create(bridge, 'u d > u d   ', card='  '), kaon_success, '')
    if (bridge%particles /= 4 .or. bridge%helicities /= 16 .or. bridge%flows /= 2) error stop 'wrong sizes'
    call expect(kaon_bridge_evaluate(bridge, p(:, :3, :), values), kaon_bad_input, 'shape')
    call expect(kaon_bridge_evaluate(bridge, p, values(:0)), kaon_bad_input, 'fewer entries')
    call expect(kaon_bridge_evaluate(bridge, p, values, flows=flows), kaon_bad_input, 'random number')
    call expect(kaon_bridge_evaluate(bridge, p(:, :, :0), values(:0)), kaon_success, '')
    call expect(kaon_bridge_set_memory(bridge, kaon_host_memory), kaon_success, '')
    call expect(kaon_bridge_evaluate(bridge, p, values), kaon_success, '')
    call expect(kaon_bridge_evaluate(bridge, p, doubled, [0.236d0]), kaon_success, '')
    ! 4/9 g^4 (s^2 + u^2) / t^2
    if (abs(values(1) / (4d0 / 9 * (4 * acos(-1d0) * 0.118d0)**2 * 41) - 1) > 1d-12) error stop 'a wrong value'
    if (abs(doubled(1) / values(1) - 4) > 1d-12) error stop 'a wrong coupling'
    call expect(kaon_bridge_helicity(bridge, 1, helicities(:3)), kaon_bad_input, 'each particle')
    call expect(kaon_bridge_helicity(bridge, 1, helicities), kaon_success, '')
    if (any(helicities /= [1, 1, -1, -1])) error stop 'a wrong helicity'
    call expect(kaon_bridge_destroy(bridge), kaon_success, '')
  end subroutine

end program
