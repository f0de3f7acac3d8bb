CUDACPP_BUILDDIR = .
MATRIX = matrix1.o

madevent: madevent_cpp
	ln -sf madevent_cpp madevent

madevent_cpp: driver.o $(MATRIX) .cudacpplibs
	gfortran -o $@ driver.o $(MATRIX) $(LINKLIBS) -L../../lib -l$(CUDACPP_BACKENDLIB) $(LIBFLAGSRPATH)

%.o: %.f
	gfortran -ffixed-line-length-132 -c $<
