c     Drives MadGraph's standalone SMATRIX for scripts/compare. Reads a number of events, a time in seconds and
c     the events' momenta; prints each value, and then the rate over at least that time.
      program driver
      implicit none
      include 'nexternal.inc'
      double precision, allocatable :: p(:,:,:)
      double precision value, seconds, elapsed
      integer events, event
      integer(8) start, now, ticks, done

      call setpara('param_card.dat')
      read (*,*) events, seconds
      allocate (p(0:3,nexternal,events))
      read (*,*) p
      do event = 1, events
        call smatrix(p(0,1,event), value)
        write (*,'(a,es25.16e3)') 'result ', value
      end do

c     MadGraph filters helicities during its first 20 calls, which must not be timed.
      if (seconds .gt. 0) then
        do event = 1, 25
          call smatrix(p(0,1,mod(event,events)+1), value)
        end do
      end if
      done = 0
      elapsed = 0
      call system_clock(start, ticks)
      do while (elapsed .lt. seconds)
        do event = 1, events
          call smatrix(p(0,1,event), value)
        end do
        done = done + events
        call system_clock(now)
        elapsed = dble(now - start) / ticks
      end do
      write (*,'(a,es25.16e3)') 'result ', done / max(elapsed, 1d-9)
      end
