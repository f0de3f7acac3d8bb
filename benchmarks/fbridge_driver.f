c     For scripts/compare: evaluates the same events with MadGraph's Fortran and through the fbridge calls, each with a
c     coupling and random numbers of its own. Reads their number and momenta. Prints the largest relative difference,
c     and for how many events both sides choose the same helicity and the same colour flow.
      module flow_weights
      double precision, allocatable :: flow_sums(:)
      end module

c     A call to this is added to MadGraph's function MATRIX.
      subroutine record_flows(amplitudes, flows)
      use flow_weights
      implicit none
      integer flows
      complex*16 amplitudes(flows)
      if (.not. allocated(flow_sums)) allocate (flow_sums(flows), source=0d0)
      flow_sums = flow_sums + abs(amplitudes)**2
      end

      program driver
      use flow_weights
      implicit none
      include 'nexternal.inc'
      double precision, parameter :: pi = acos(-1d0)
      double precision, allocatable :: p(:,:,:), alpha_s(:), randoms(:,:), values(:), by_helicity(:)
      integer, allocatable :: graphs(:), helicities(:), flows(:)
      double precision value, largest
      integer events, event, helicity, good, combinations, same_helicity, same_flow
      integer(8) bridge

      read (*,*) events
      allocate (p(0:3,nexternal,events), alpha_s(events), randoms(events,2), values(events))
      allocate (graphs(events), helicities(events), flows(events), source=0)
      read (*,*) p
      call random_number(randoms)
      call random_number(alpha_s)
      alpha_s = 0.09d0 + 0.05d0 * alpha_s

      call fbridgecreate(bridge, events, nexternal, 4)
      call fbridgegetngoodhel(bridge, good, combinations)
      call fbridgesequence_nomultichannel(bridge, p, sqrt(4 * pi * alpha_s), randoms(:,1), randoms(:,2), graphs,
     &  values, helicities, flows, .false.)
      call fbridgedelete(bridge)

      call setpara('param_card.dat')
      allocate (by_helicity(combinations))
      largest = 0
      same_helicity = 0
      same_flow = 0
      do event = 1, events
        call get_value(p(0,1,event), alpha_s(event), 0, value)
        if (.not. abs(values(event) - value) .le. largest * value) largest = abs(values(event) / value - 1)
        if (isnan(largest)) error stop 'a value is not a number'
        flow_sums = 0
        do helicity = 1, combinations
          call get_value(p(0,1,event), alpha_s(event), helicity, by_helicity(helicity))
        end do
        if (helicities(event) .eq. chosen(by_helicity, randoms(event,1))) same_helicity = same_helicity + 1
        if (flows(event) .eq. chosen(flow_sums, randoms(event,2))) same_flow = same_flow + 1
      end do
      write (*,'(a,es25.16e3,2i12)') 'result ', largest, same_helicity, same_flow

      contains

      integer function chosen(weights, random)
      double precision weights(:), random
      do chosen = 1, size(weights) - 1
        if (sum(weights(:chosen)) .gt. random * sum(weights)) return
      end do
      end function
      end
