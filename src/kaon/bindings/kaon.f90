! Kaon for Fortran 2018. Each function is the one of the same name in kaon.h, and returns its status. Indices count
! from 1, strings may end in blanks, and an array that is too short is refused. Complex arrays need no other names.
module kaon
  use, intrinsic :: iso_c_binding
  implicit none
  private

  integer, parameter, public :: kaon_success = 0, kaon_not_converged = 1, kaon_bad_input = 2, kaon_failure = 3
  integer, parameter, public :: kaon_host_memory = 0, kaon_device_memory = 1

  type, public :: kaon_solver
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: rows = 0, entries = 0
    logical :: is_on_device = .false.
  end type

  type, public :: kaon_bridge
    private
    type(c_ptr) :: handle = c_null_ptr
    ! Set by kaon_bridge_create.
    integer, public :: particles = 0, helicities = 0, flows = 0
  end type

  type, public :: kaon_generator
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public, bind(c) :: kaon_particle
    integer(c_int) :: pdg, status, mothers(2), colours(2), helicity
    real(c_double) :: momentum(0:3), mass, lifetime, jet_scale
  end type

  ! Unlike C's, it owns its arrays.
  type, public :: kaon_event
    real(c_double) :: weight = 0, scale = 0, renormalisation_scale = 0, alpha_qed = 0, alpha_s = 0
    integer :: process = 0
    type(kaon_particle), allocatable :: particles(:)
    real(c_double), allocatable :: weights(:)
  end type

  type, bind(c) :: c_event
    real(c_double) :: weight, scale, renormalisation_scale, alpha_qed, alpha_s
    integer(c_int) :: process, particle_count, weight_count
    type(c_ptr) :: particles, weights
  end type

  public :: kaon_message, kaon_warnings, kaon_start
  public :: kaon_solver_create, kaon_solver_set_option, kaon_solver_set_coordinates, kaon_solver_set_up
  public :: kaon_solver_set_fields, kaon_solver_set_edges, kaon_solver_set_values, kaon_solver_solve, kaon_solver_destroy
  public :: kaon_bridge_create, kaon_bridge_helicity, kaon_bridge_flow, kaon_bridge_evaluate, kaon_bridge_destroy
  public :: kaon_solver_set_near_null_space, kaon_solver_precondition, kaon_solver_describe
  public :: kaon_solver_set_matrix, kaon_solver_prepare, kaon_solver_set_memory, kaon_bridge_set_memory
  public :: kaon_generator_create, kaon_generator_set_option, kaon_generator_integrate, kaon_generator_next_event
  public :: kaon_generator_weight_label, kaon_generator_write_events, kaon_generator_destroy

  interface kaon_solver_set_up
    module procedure set_up_with_long_columns, set_up_with_short_columns
    module procedure set_up_complex_with_long_columns, set_up_complex_with_short_columns
  end interface
  interface kaon_solver_set_matrix
    module procedure set_matrix_with_long_columns, set_matrix_with_short_columns
  end interface
  interface kaon_solver_set_values
    module procedure set_real_values, set_complex_values
  end interface
  interface kaon_solver_solve
    module procedure solve_real, solve_complex
  end interface
  interface kaon_solver_set_edges
    module procedure set_long_edges, set_short_edges
  end interface
  interface address_of
    module procedure address_of_reals, address_of_complex
  end interface

  ! Several C functions have each of these.
  abstract interface
    integer(c_int) function create_function(handle, ranks) bind(c)
      import
      type(c_ptr), intent(out) :: handle
      type(c_ptr), value :: ranks
    end function
    integer(c_int) function set_option_function(handle, name, text) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*), text(*)
    end function
    integer(c_int) function set_memory_function(handle, memory) bind(c)
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: memory
    end function
    integer(c_int) function set_table_function(solver, rows, columns, table) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int32_t), value :: rows
      integer(c_int), value :: columns
      real(c_double), intent(in) :: table(*)
    end function
    integer(c_int) function handle_function(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function set_up_function(solver, rows, offsets, columns, values, base) bind(c)
      import
      type(c_ptr), value :: solver, columns, values
      integer(c_int32_t), value :: rows
      integer(c_int32_t), intent(in) :: offsets(*)
      integer(c_int), value :: base
    end function
    integer(c_int) function set_values_function(solver, values) bind(c)
      import
      type(c_ptr), value :: solver, values
    end function
    integer(c_int) function solve_function(solver, b, x, iterations, residual) bind(c)
      import
      type(c_ptr), value :: solver, b, x
      integer(c_int64_t), intent(inout) :: iterations
      real(c_double), intent(inout) :: residual
    end function
  end interface
  procedure(create_function), bind(c, name='kaon_solver_create_fortran') :: c_solver_create
  procedure(create_function), bind(c, name='kaon_generator_create_fortran') :: c_generator_create
  procedure(set_option_function), bind(c, name='kaon_solver_set_option') :: c_set_option
  procedure(set_option_function), bind(c, name='kaon_generator_set_option') :: c_generator_set_option
  procedure(set_memory_function), bind(c, name='kaon_solver_set_memory') :: c_solver_set_memory
  procedure(set_memory_function), bind(c, name='kaon_bridge_set_memory') :: c_bridge_set_memory
  procedure(set_table_function), bind(c, name='kaon_solver_set_coordinates') :: c_set_coordinates
  procedure(set_table_function), bind(c, name='kaon_solver_set_near_null_space') :: c_set_near_null_space
  procedure(handle_function), bind(c, name='kaon_solver_prepare') :: c_prepare
  procedure(handle_function), bind(c, name='kaon_solver_destroy') :: c_solver_destroy
  procedure(handle_function), bind(c, name='kaon_bridge_destroy') :: c_bridge_destroy
  procedure(handle_function), bind(c, name='kaon_generator_destroy') :: c_generator_destroy
  procedure(set_up_function), bind(c, name='kaon_solver_set_matrix') :: c_set_matrix
  procedure(set_up_function), bind(c, name='kaon_solver_set_up') :: c_set_up
  procedure(set_up_function), bind(c, name='kaon_solver_set_up_complex') :: c_set_up_complex
  procedure(set_values_function), bind(c, name='kaon_solver_set_values') :: c_set_values
  procedure(set_values_function), bind(c, name='kaon_solver_set_values_complex') :: c_set_values_complex
  procedure(solve_function), bind(c, name='kaon_solver_solve') :: c_solve
  procedure(solve_function), bind(c, name='kaon_solver_solve_complex') :: c_solve_complex

  interface
    integer(c_int) function kaon_start() bind(c)
      import
    end function
    type(c_ptr) function c_message() bind(c, name='kaon_message')
      import
    end function
    type(c_ptr) function c_warnings() bind(c, name='kaon_warnings')
      import
    end function
    integer(c_size_t) function c_length(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_refuse(message) bind(c, name='kaon_refuse')
      import
      character(kind=c_char), intent(in) :: message(*)
    end function

    integer(c_int) function c_set_fields(solver, rows, fields) bind(c, name='kaon_solver_set_fields')
      import
      type(c_ptr), value :: solver
      integer(c_int32_t), value :: rows
      integer(c_int32_t), intent(in) :: fields(*)
    end function
    integer(c_int) function c_set_edges(solver, rows, nodes, base) bind(c, name='kaon_solver_set_edges')
      import
      type(c_ptr), value :: solver, nodes
      integer(c_int32_t), value :: rows
      integer(c_int), value :: base
    end function
    integer(c_int) function c_precondition(solver, r, z) bind(c, name='kaon_solver_precondition')
      import
      type(c_ptr), value :: solver, r, z
    end function
    integer(c_int) function c_describe(solver, text) bind(c, name='kaon_solver_describe')
      import
      type(c_ptr), value :: solver
      type(c_ptr), intent(out) :: text
    end function

    integer(c_int) function c_bridge_create(bridge, process, model, complex_masses, card, widths) &
        bind(c, name='kaon_bridge_create_in_model')
      import
      type(c_ptr), intent(out) :: bridge
      character(kind=c_char), intent(in) :: process(*), model(*), card(*)
      integer(c_int), value :: complex_masses, widths
    end function
    integer(c_int) function c_bridge_sizes(bridge, particles, helicities, flows) bind(c, name='kaon_bridge_sizes')
      import
      type(c_ptr), value :: bridge
      integer(c_int), intent(out) :: particles, helicities, flows
    end function
    integer(c_int) function c_helicity(bridge, number, helicities) bind(c, name='kaon_bridge_helicity')
      import
      type(c_ptr), value :: bridge
      integer(c_int), value :: number
      integer(c_int), intent(out) :: helicities(*)
    end function
    integer(c_int) function c_flow(bridge, number, lines) bind(c, name='kaon_bridge_flow')
      import
      type(c_ptr), value :: bridge
      integer(c_int), value :: number
      integer(c_int), intent(out) :: lines(*)
    end function
    integer(c_int) function c_evaluate(bridge, events, momenta, alpha_s, helicity_randoms, flow_randoms, values, &
                                       helicities, flows) bind(c, name='kaon_bridge_evaluate')
      import
      type(c_ptr), value :: bridge
      integer(c_int64_t), value :: events
      real(c_double), intent(in) :: momenta(*)
      real(c_double), intent(in), optional :: alpha_s(*), helicity_randoms(*), flow_randoms(*)
      real(c_double), intent(inout) :: values(*)
      integer(c_int), intent(inout), optional :: helicities(*), flows(*)
    end function

    integer(c_int) function c_integrate(generator, estimate, error) bind(c, name='kaon_generator_integrate')
      import
      type(c_ptr), value :: generator
      real(c_double), intent(inout), optional :: estimate, error
    end function
    integer(c_int) function c_next_event(generator, event) bind(c, name='kaon_generator_next_event')
      import
      type(c_ptr), value :: generator
      type(c_ptr), intent(out) :: event
    end function
    integer(c_int) function c_weight_label(generator, number, id, text) bind(c, name='kaon_generator_weight_label')
      import
      type(c_ptr), value :: generator
      integer(c_int), value :: number
      type(c_ptr), intent(out) :: id, text
    end function
    integer(c_int) function c_write_events(generator, path) bind(c, name='kaon_generator_write_events')
      import
      type(c_ptr), value :: generator
      character(kind=c_char), intent(in) :: path(*)
    end function
  end interface

contains

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: text)
    if (size(letters) > 0) text = transfer(letters, text)
  end function

  function kaon_message() result(message)
    character(:), allocatable :: message
    message = text_at(c_message())
  end function

  function kaon_warnings() result(warnings)
    character(:), allocatable :: warnings
    warnings = text_at(c_warnings())
  end function

  ! Without `ranks`, which is an integer communicator or mpi_f08's MPI_VAL, the solver has all ranks.
  integer function kaon_solver_create(solver, ranks) result(status)
    type(kaon_solver), intent(out) :: solver
    integer(c_int), intent(in), optional, target :: ranks
    status = c_solver_create(solver%handle, address_if_present(ranks))
  end function

  integer function kaon_solver_set_option(solver, name, text) result(status)
    type(kaon_solver), intent(in) :: solver
    character(*), intent(in) :: name, text
    status = c_set_option(solver%handle, for_c(name), for_c(text))
  end function

  ! Arrays in device memory must be contiguous, since the host cannot copy them. Columns must then have 64 bits.
  integer function kaon_solver_set_memory(solver, memory) result(status)
    type(kaon_solver), intent(inout) :: solver
    integer, intent(in) :: memory
    status = c_solver_set_memory(solver%handle, memory)
    if (status == kaon_success) solver%is_on_device = memory == kaon_device_memory
  end function

  ! As vectors(vector, row).
  integer function kaon_solver_set_near_null_space(solver, vectors) result(status)
    type(kaon_solver), intent(in) :: solver
    real(c_double), intent(in) :: vectors(:, :)
    status = c_set_near_null_space(solver%handle, size(vectors, 2), size(vectors, 1), vectors)
  end function

  ! As coordinates(axis, node).
  integer function kaon_solver_set_coordinates(solver, coordinates) result(status)
    type(kaon_solver), intent(in) :: solver
    real(c_double), intent(in) :: coordinates(:, :)
    status = c_set_coordinates(solver%handle, size(coordinates, 2), size(coordinates, 1), coordinates)
  end function

  ! Fields count from 0, as in a file for kaon solve.
  integer function kaon_solver_set_fields(solver, fields) result(status)
    type(kaon_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: fields(:)
    status = c_set_fields(solver%handle, size(fields), fields)
  end function

  ! As nodes(2, row).
  integer function set_long_edges(solver, nodes) result(status)
    type(kaon_solver), intent(in) :: solver
    integer(c_int64_t), intent(in), contiguous, target :: nodes(:, :)
    type(c_ptr) :: first_node
    first_node = c_null_ptr
    if (size(nodes, 1) == 2 .and. size(nodes) > 0) first_node = c_loc(nodes)
    status = c_set_edges(solver%handle, size(nodes, 2), first_node, 1)
  end function

  integer function set_short_edges(solver, nodes) result(status)
    type(kaon_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: nodes(:, :)
    status = set_long_edges(solver, int(nodes, c_int64_t))
  end function

  ! There is one offset more than this rank has rows. The host cannot read those in device memory, so there the columns
  ! must be exactly as many as the entries.
  integer function entries_in(solver, offsets, columns)
    type(kaon_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: offsets(:)
    integer(c_int64_t), intent(in) :: columns(:)
    entries_in = 0
    if (size(offsets) <= 1) return
    entries_in = size(columns)
    if (.not. solver%is_on_device) entries_in = offsets(size(offsets)) - 1
  end function

  ! The host cannot widen columns in device memory. None at all are refused by all ranks together.
  function widened(solver, columns)
    type(kaon_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: columns(:)
    integer(c_int64_t), allocatable :: widened(:)
    widened = int(columns(:merge(0, size(columns), solver%is_on_device)), c_int64_t)
  end function

  integer function set_up_by(c_function, solver, offsets, columns, values) result(status)
    procedure(set_up_function) :: c_function
    type(kaon_solver), intent(inout) :: solver
    integer(c_int32_t), intent(in) :: offsets(:)
    integer(c_int64_t), intent(in), contiguous, target :: columns(:)
    type(c_ptr), intent(in) :: values
    type(c_ptr) :: first_column
    integer :: rows
    rows = max(size(offsets) - 1, 0)
    first_column = c_null_ptr
    if (size(columns) >= max(entries_in(solver, offsets, columns), 1)) first_column = c_loc(columns)
    status = c_function(solver%handle, rows, offsets, first_column, values, 1)
    if (status /= kaon_success) return
    solver%rows = rows
    solver%entries = entries_in(solver, offsets, columns)
  end function

  integer function solve_by(c_function, solver, b, x, iterations, relative_residual) result(status)
    procedure(solve_function) :: c_function
    type(kaon_solver), intent(in) :: solver
    type(c_ptr), intent(in) :: b, x
    integer, intent(out), optional :: iterations
    real(c_double), intent(out), optional :: relative_residual
    integer(c_int64_t) :: count
    real(c_double) :: residual
    count = 0
    residual = huge(residual)
    status = c_function(solver%handle, b, x, count, residual)
    if (present(iterations)) iterations = int(count)
    if (present(relative_residual)) relative_residual = residual
  end function

  integer function set_up_with_long_columns(solver, offsets, columns, values) result(status)
    type(kaon_solver), intent(inout) :: solver
    integer(c_int32_t), intent(in) :: offsets(:)
    integer(c_int64_t), intent(in), contiguous :: columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    status = set_up_by(c_set_up, solver, offsets, columns, address_of(values, entries_in(solver, offsets, columns)))
  end function

  integer function set_up_with_short_columns(solver, offsets, columns, values) result(status)
    type(kaon_solver), intent(inout) :: solver
    integer(c_int32_t), intent(in) :: offsets(:), columns(:)
    real(c_double), intent(in), contiguous :: values(:)
    status = set_up_with_long_columns(solver, offsets, widened(solver, columns), values)
  end function

  integer function set_matrix_with_long_columns(solver, offsets, columns, values) result(status)
    type(kaon_solver), intent(inout) :: solver
    integer(c_int32_t), intent(in) :: offsets(:)
    integer(c_int64_t), intent(in), contiguous :: columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    status = set_up_by(c_set_matrix, solver, offsets, columns, address_of(values, entries_in(solver, offsets, columns)))
  end function

  integer function set_matrix_with_short_columns(solver, offsets, columns, values) result(status)
    type(kaon_solver), intent(inout) :: solver
    integer(c_int32_t), intent(in) :: offsets(:), columns(:)
    real(c_double), intent(in), contiguous :: values(:)
    status = set_matrix_with_long_columns(solver, offsets, widened(solver, columns), values)
  end function

  integer function kaon_solver_prepare(solver) result(status)
    type(kaon_solver), intent(in) :: solver
    status = c_prepare(solver%handle)
  end function

  integer function set_real_values(solver, values) result(status)
    type(kaon_solver), intent(in) :: solver
    real(c_double), intent(in), contiguous, target :: values(:)
    status = c_set_values(solver%handle, address_of(values, solver%entries))
  end function

  integer function solve_real(solver, b, x, iterations, relative_residual) result(status)
    type(kaon_solver), intent(in) :: solver
    real(c_double), intent(in), contiguous, target :: b(:)
    real(c_double), intent(inout), contiguous, target :: x(:)
    integer, intent(out), optional :: iterations
    real(c_double), intent(out), optional :: relative_residual
    status = solve_by(c_solve, solver, address_of(b, solver%rows), address_of(x, solver%rows), iterations, &
                      relative_residual)
  end function

  integer function kaon_solver_precondition(solver, r, z) result(status)
    type(kaon_solver), intent(in) :: solver
    real(c_double), intent(in), contiguous, target :: r(:)
    real(c_double), intent(inout), contiguous, target :: z(:)
    status = c_precondition(solver%handle, address_of(r, solver%rows), address_of(z, solver%rows))
  end function

  integer function kaon_solver_describe(solver, text) result(status)
    type(kaon_solver), intent(in) :: solver
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: address
    text = ''
    status = c_describe(solver%handle, address)
    if (status == kaon_success) text = text_at(address)
  end function

  integer function set_up_complex_with_long_columns(solver, offsets, columns, values) result(status)
    type(kaon_solver), intent(inout) :: solver
    integer(c_int32_t), intent(in) :: offsets(:)
    integer(c_int64_t), intent(in), contiguous :: columns(:)
    complex(c_double_complex), intent(in), contiguous, target :: values(:)
    status = set_up_by(c_set_up_complex, solver, offsets, columns, &
                       address_of(values, entries_in(solver, offsets, columns)))
  end function

  integer function set_up_complex_with_short_columns(solver, offsets, columns, values) result(status)
    type(kaon_solver), intent(inout) :: solver
    integer(c_int32_t), intent(in) :: offsets(:), columns(:)
    complex(c_double_complex), intent(in), contiguous :: values(:)
    status = set_up_complex_with_long_columns(solver, offsets, widened(solver, columns), values)
  end function

  integer function set_complex_values(solver, values) result(status)
    type(kaon_solver), intent(in) :: solver
    complex(c_double_complex), intent(in), contiguous, target :: values(:)
    status = c_set_values_complex(solver%handle, address_of(values, solver%entries))
  end function

  integer function solve_complex(solver, b, x, iterations, relative_residual) result(status)
    type(kaon_solver), intent(in) :: solver
    complex(c_double_complex), intent(in), contiguous, target :: b(:)
    complex(c_double_complex), intent(inout), contiguous, target :: x(:)
    integer, intent(out), optional :: iterations
    real(c_double), intent(out), optional :: relative_residual
    status = solve_by(c_solve_complex, solver, address_of(b, solver%rows), address_of(x, solver%rows), iterations, &
                      relative_residual)
  end function

  integer function kaon_solver_destroy(solver) result(status)
    type(kaon_solver), intent(inout) :: solver
    status = c_solver_destroy(solver%handle)
    if (status == kaon_success) solver = kaon_solver()
  end function

  integer function kaon_bridge_create(bridge, process, card, zero_t_channel_widths, model, complex_masses) &
      result(status)
    type(kaon_bridge), intent(out) :: bridge
    character(*), intent(in) :: process
    character(*), intent(in), optional :: card, model
    logical, intent(in), optional :: zero_t_channel_widths, complex_masses
    character(:), allocatable :: path, name
    integer(c_int) :: widths, scheme
    name = 'sm'
    if (present(model)) name = model
    scheme = 0
    if (present(complex_masses)) scheme = merge(1, 0, complex_masses)
    path = ''
    if (present(card)) path = card
    widths = 0
    if (present(zero_t_channel_widths)) widths = merge(1, 0, zero_t_channel_widths)
    status = c_bridge_create(bridge%handle, for_c(process), for_c(name), scheme, for_c(path), widths)
    if (status == kaon_success) status = c_bridge_sizes(bridge%handle, bridge%particles, bridge%helicities, bridge%flows)
  end function

  integer function kaon_bridge_set_memory(bridge, memory) result(status)
    type(kaon_bridge), intent(in) :: bridge
    integer, intent(in) :: memory
    status = c_bridge_set_memory(bridge%handle, memory)
  end function

  integer function kaon_bridge_helicity(bridge, number, helicities) result(status)
    type(kaon_bridge), intent(in) :: bridge
    integer(c_int), intent(in) :: number
    integer(c_int), intent(out) :: helicities(:)
    if (size(helicities) < bridge%particles) then
      status = c_refuse(for_c('the helicities need an entry for each particle'))
    else
      status = c_helicity(bridge%handle, number, helicities)
    end if
  end function

  ! As lines(colour or anticolour, particle), like MadGraph's ICOLUP.
  integer function kaon_bridge_flow(bridge, number, lines) result(status)
    type(kaon_bridge), intent(in) :: bridge
    integer(c_int), intent(in) :: number
    integer(c_int), intent(out) :: lines(:, :)
    if (size(lines, 1) /= 2 .or. size(lines, 2) < bridge%particles) then
      status = c_refuse(for_c('the lines must have the shape (2, particles)'))
    else
      status = c_flow(bridge%handle, number, lines)
    end if
  end function

  integer function kaon_bridge_evaluate(bridge, momenta, values, alpha_s, helicity_randoms, flow_randoms, helicities, &
                                        flows) result(status)
    type(kaon_bridge), intent(in) :: bridge
    real(c_double), intent(in), contiguous :: momenta(:, :, :)
    real(c_double), intent(inout), contiguous :: values(:)
    real(c_double), intent(in), contiguous, optional :: alpha_s(:), helicity_randoms(:), flow_randoms(:)
    integer(c_int), intent(inout), contiguous, optional :: helicities(:), flows(:)
    integer :: shortest
    shortest = size(values)
    if (present(alpha_s)) shortest = min(shortest, size(alpha_s))
    if (present(helicity_randoms)) shortest = min(shortest, size(helicity_randoms))
    if (present(flow_randoms)) shortest = min(shortest, size(flow_randoms))
    if (present(helicities)) shortest = min(shortest, size(helicities))
    if (present(flows)) shortest = min(shortest, size(flows))
    if (c_associated(bridge%handle) .and. (size(momenta, 1) /= 4 .or. size(momenta, 2) /= bridge%particles)) then
      status = c_refuse(for_c('the momenta must have the shape (0:3, particles, events)'))
    else if (shortest < size(momenta, 3)) then
      status = c_refuse(for_c('an array has fewer entries than there are events'))
    else
      status = c_evaluate(bridge%handle, size(momenta, 3, c_int64_t), momenta, alpha_s, helicity_randoms, &
                          flow_randoms, values, helicities, flows)
    end if
  end function

  integer function kaon_bridge_destroy(bridge) result(status)
    type(kaon_bridge), intent(inout) :: bridge
    status = c_bridge_destroy(bridge%handle)
    if (status == kaon_success) bridge = kaon_bridge()
  end function

  ! `ranks` is as for kaon_solver_create.
  integer function kaon_generator_create(generator, ranks) result(status)
    type(kaon_generator), intent(out) :: generator
    integer(c_int), intent(in), optional, target :: ranks
    status = c_generator_create(generator%handle, address_if_present(ranks))
  end function

  integer function kaon_generator_set_option(generator, name, text) result(status)
    type(kaon_generator), intent(in) :: generator
    character(*), intent(in) :: name, text
    status = c_generator_set_option(generator%handle, for_c(name), for_c(text))
  end function

  integer function kaon_generator_integrate(generator, estimate, error) result(status)
    type(kaon_generator), intent(in) :: generator
    real(c_double), intent(inout), optional :: estimate, error
    status = c_integrate(generator%handle, estimate, error)
  end function

  ! After this rank's last event, `found` is false and `event` is left as it was.
  integer function kaon_generator_next_event(generator, event, found) result(status)
    type(kaon_generator), intent(in) :: generator
    type(kaon_event), intent(inout) :: event
    logical, intent(out) :: found
    type(c_ptr) :: address
    type(c_event), pointer :: given
    type(kaon_particle), pointer :: particles(:)
    real(c_double), pointer :: weights(:)
    status = c_next_event(generator%handle, address)
    found = c_associated(address)
    if (.not. found) return
    call c_f_pointer(address, given)
    event = kaon_event(given%weight, given%scale, given%renormalisation_scale, given%alpha_qed, given%alpha_s, &
                       given%process)
    call c_f_pointer(given%particles, particles, [given%particle_count])
    event%particles = particles
    allocate (event%weights(given%weight_count))
    if (given%weight_count == 0) return
    call c_f_pointer(given%weights, weights, [given%weight_count])
    event%weights(:) = weights
  end function

  integer function kaon_generator_weight_label(generator, number, id, description) result(status)
    type(kaon_generator), intent(in) :: generator
    integer(c_int), intent(in) :: number
    character(:), allocatable, intent(out) :: id, description
    type(c_ptr) :: id_address, description_address
    id = ''
    description = ''
    status = c_weight_label(generator%handle, number, id_address, description_address)
    if (status /= kaon_success) return
    id = text_at(id_address)
    description = text_at(description_address)
  end function

  integer function kaon_generator_write_events(generator, path) result(status)
    type(kaon_generator), intent(in) :: generator
    character(*), intent(in) :: path
    status = c_write_events(generator%handle, for_c(path))
  end function

  integer function kaon_generator_destroy(generator) result(status)
    type(kaon_generator), intent(inout) :: generator
    status = c_generator_destroy(generator%handle)
    if (status == kaon_success) generator = kaon_generator()
  end function

  type(c_ptr) function address_if_present(ranks) result(address)
    integer(c_int), intent(in), optional, target :: ranks
    address = c_null_ptr
    if (present(ranks)) address = c_loc(ranks)
  end function

  function for_c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: for_c
    for_c = trim(text)//c_null_char
  end function

  ! An array that is too short goes as a null pointer, which all ranks then refuse together.
  type(c_ptr) function address_of_reals(array, least) result(address)
    real(c_double), intent(in), contiguous, target :: array(:)
    integer, intent(in) :: least
    address = c_null_ptr
    if (size(array) >= max(least, 1)) address = c_loc(array)
  end function

  type(c_ptr) function address_of_complex(array, least) result(address)
    complex(c_double_complex), intent(in), contiguous, target :: array(:)
    integer, intent(in) :: least
    address = c_null_ptr
    if (size(array) >= max(least, 1)) address = c_loc(array)
  end function

end module
