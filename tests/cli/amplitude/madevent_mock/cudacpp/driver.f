C     Passes the events on standard input as one batch, whose channels alternate, and prints their values and flows.
      PROGRAM DRIVER
      IMPLICIT NONE
      INCLUDE 'coupl.inc'
      INTEGER N, I
      PARAMETER (N=43)
      INTEGER*8 BRIDGE
      INTEGER CHANNELS(N), IGRAPH(N), IHEL(N), ICOL(N)
      DOUBLE PRECISION P(0:3,4,N), ALL(N), RANDOMS(N), ANS(N)
      DO I=1,N
        READ(*,*) G, P(:,:,I)
        CHANNELS(I) = 1 + MOD(I, 2)
      ENDDO
      ALL = G
      RANDOMS = 0.5
      IGRAPH = 0
      CALL FBRIDGECREATE(BRIDGE, N, 4, 4)
      CALL FBRIDGESEQUENCE(BRIDGE, P, ALL, RANDOMS, RANDOMS, CHANNELS, IGRAPH, ANS, IHEL, ICOL, .FALSE.)
      PRINT *, 'result', ANS, ICOL
      END
