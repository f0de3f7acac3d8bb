      DATA MAPCONFIG(1)/1/
      DATA (IFOREST(I,-1,1),I=1,2)/1,4/
      DATA TPRID(-1,1)/21/
      DATA MAPCONFIG(2)/2/
      DATA (IFOREST(I,-1,2),I=1,2)/2,4/
      DATA TPRID(-1,2)/21/
      DATA FAKE_ID/7/
