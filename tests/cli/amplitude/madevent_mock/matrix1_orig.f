      SUBROUTINE SMATRIX1(P,CHANNEL,ANS)
C     Process: u u > u u QED=0 / go n1 ul dq six oct grv y zp zq h a t
C      NP=0 @1
C
      IMPLICIT NONE
      INCLUDE 'maxamps.inc'
      INTEGER NCOMB, NDIAGS
      PARAMETER (NCOMB=16)
      PARAMETER (NDIAGS=2)
      INTEGER CHANNEL, NHEL(4,NCOMB), JC(4), I, IDEN
      REAL*8 P(0:3,4), ANS, T, MATRIX1
      DOUBLE PRECISION AMP2(MAXAMPS), JAMP2(0:MAXFLOW)
      COMMON/TO_AMPS/AMP2, JAMP2
      DATA (NHEL(I,1),I=1,4)/1,1,1,1/
      DATA (NHEL(I,2),I=1,4)/1,1,1,-1/
      DATA (NHEL(I,3),I=1,4)/1,1,-1,1/
      DATA (NHEL(I,4),I=1,4)/1,1,-1,-1/
      DATA (NHEL(I,5),I=1,4)/1,-1,1,1/
      DATA (NHEL(I,6),I=1,4)/1,-1,1,-1/
      DATA (NHEL(I,7),I=1,4)/1,-1,-1,1/
      DATA (NHEL(I,8),I=1,4)/1,-1,-1,-1/
      DATA (NHEL(I,9),I=1,4)/-1,1,1,1/
      DATA (NHEL(I,10),I=1,4)/-1,1,1,-1/
      DATA (NHEL(I,11),I=1,4)/-1,1,-1,1/
      DATA (NHEL(I,12),I=1,4)/-1,1,-1,-1/
      DATA (NHEL(I,13),I=1,4)/-1,-1,1,1/
      DATA (NHEL(I,14),I=1,4)/-1,-1,1,-1/
      DATA (NHEL(I,15),I=1,4)/-1,-1,-1,1/
      DATA (NHEL(I,16),I=1,4)/-1,-1,
     $ -1,-1/
      DATA IDEN/72/
      AMP2 = 0
      JAMP2 = 0
      JAMP2(0)=2
      ANS = 0D0
      DO I=1,NCOMB
        T=MATRIX1(P ,NHEL(1,I),JC(1),I)
        ANS = ANS + T
      ENDDO
      ANS = ANS*AMP2(CHANNEL)/SUM(AMP2)/IDEN
      END

      REAL*8 FUNCTION MATRIX1(P,NHEL,IC, IHEL)
      IMPLICIT NONE
      INCLUDE 'maxamps.inc'
      INCLUDE 'coupl.inc'
      INTEGER NHEL(4), IC(4), IHEL, K
      REAL*8 P(0:3,4), S, Q(2), TOP, AMP(2), JAMP(2)
      DOUBLE PRECISION AMP2(MAXAMPS), JAMP2(0:MAXFLOW)
      COMMON/TO_AMPS/AMP2, JAMP2
      S = 2*(P(0,1)*P(0,2) - SUM(P(1:3,1)*P(1:3,2)))
C     The first quark goes on as the leg 5 - K, and keeps its helicity.
      DO K=1,2
        Q(K) = -2*(P(0,1)*P(0,5-K) - SUM(P(1:3,1)*P(1:3,5-K)))
        TOP = MERGE(S, S + Q(K), NHEL(1).EQ.NHEL(2))
        AMP(K) = MERGE(2*G*G*TOP/Q(K), 0D0, NHEL(1).EQ.NHEL(5-K) .AND. NHEL(2).EQ.NHEL(2+K))
      ENDDO
      JAMP = (AMP(2:1:-1) - AMP/3)/2
      MATRIX1 = 2*SUM(AMP**2) - 4*AMP(1)*AMP(2)/3
      AMP2(1:2) = AMP2(1:2) + AMP**2
      JAMP2(1:2) = JAMP2(1:2) + JAMP**2
      END
