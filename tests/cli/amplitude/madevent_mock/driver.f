C     For each event on standard input, prints the first channel's value and the first flow's share.
      PROGRAM DRIVER
      IMPLICIT NONE
      INCLUDE 'maxamps.inc'
      INCLUDE 'coupl.inc'
      DOUBLE PRECISION P(0:3,4), ANS, AMP2(MAXAMPS), JAMP2(0:MAXFLOW)
      COMMON/TO_AMPS/AMP2, JAMP2
      DO
        READ(*,*,END=10) G, P
        CALL SMATRIX1(P,1,ANS)
        PRINT *, 'result', ANS, JAMP2(1)/SUM(JAMP2(1:))
      ENDDO
 10   END
