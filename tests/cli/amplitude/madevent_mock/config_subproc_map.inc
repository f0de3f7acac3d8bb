      DATA (CONFSUB(I,1),I=1,1)/1/
      DATA (CONFSUB(I,2),I=1,1)/2/
