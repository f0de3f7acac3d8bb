LINKLIBS = -L../../lib/
MATRIX = matrix1_orig.o

madevent: driver.o $(MATRIX)
	gfortran -o madevent driver.o $(MATRIX) $(LINKLIBS)

%.o: %.f
	gfortran -ffixed-line-length-132 -c $<
