! Matrix elements from Fortran: a batch of momenta and couplings in, and values, helicities and colour flows out.
! The program knows nothing of MPI, so Kaon starts and ends it.
program fortran_bridge
  use kaon
  implicit none
  integer, parameter :: events = 1001
  double precision, parameter :: pi = acos(-1d0), energy = 100
  double precision :: p(0:3, 4, events), cosines(events), alpha_s(events), randoms(events, 2), values(events)
  double precision :: t(events), u(events)
  integer :: helicities(events), flows(events), spins(4), lines(2, 4), event
  type(kaon_bridge) :: bridge

  ! Two gluons collide, and a quark pair leaves at some angle. Each event has a coupling of its own.
  do event = 1, events
    cosines(event) = 1.8d0 * event / events - 0.9d0
    alpha_s(event) = 0.1d0 + 0.02d0 * event / events
    p(:, 1, event) = energy * [1, 0, 0, 1]
    p(:, 2, event) = energy * [1, 0, 0, -1]
    p(:, 3, event) = energy * [1d0, sqrt(1 - cosines(event)**2), 0d0, cosines(event)]
    p(:, 4, event) = p(:, 1, event) + p(:, 2, event) - p(:, 3, event)
  end do
  call random_number(randoms)

  ! All arguments after the values are optional.
  call check(kaon_bridge_create(bridge, 'g g > u u~'))
  call check(kaon_bridge_evaluate(bridge, p, values, alpha_s, helicity_randoms=randoms(:, 1), &
                                  flow_randoms=randoms(:, 2), helicities=helicities, flows=flows))

  ! The choices are numbers in MadGraph's tables, which the bridge can spell out.
  call check(kaon_bridge_helicity(bridge, helicities(1), spins))
  call check(kaon_bridge_flow(bridge, flows(1), lines))
  print '(a, es12.5, a, 4i3, a, 8i2)', 'value', values(1), ', helicities', spins, ', colour lines', lines
  call check(kaon_bridge_destroy(bridge))

  ! The textbook's formula, with t and u in units of s.
  t = (cosines - 1) / 2
  u = -1 - t
  if (any(abs(values / ((4 * pi * alpha_s)**2 * (t**2 + u**2) * (1 / (6 * t * u) - 3d0 / 8)) - 1) > 1d-10)) then
    error stop 'the values are wrong'
  end if

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= kaon_success) error stop kaon_message()
  end subroutine

end program
