#include "kaon/bindings/madgraph/madevent/added_files.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "kaon/core/text/text.hpp"

namespace kaon::detail::madgraph {
namespace {

constexpr std::string_view makefile_with_fbridge = R"(# {mark}
override MATRIX = kaon_glue.o $(patsubst %.f,%.o,$(wildcard matrix*.f))
override CUDACPP_COMMONLIB = :kaon_madevent.so
override CUDACPP_BACKENDLIB = :kaon_madevent.so
include makefile_without_kaon

# CUDACPP's libraries are not built. Their stamp stays as it is, and a newer one makes the program link again.
$(CUDACPP_BUILDDIR)/.cudacpplibs: kaon_always ; @mkdir -p $(CUDACPP_BUILDDIR)
KAON_PROGRAMS = $(addprefix $(CUDACPP_BUILDDIR)/madevent_,cpp cuda hip)
$(KAON_PROGRAMS): kaon_always kaon_matrix1.o
$(KAON_PROGRAMS): private LINKLIBS += kaon_matrix1.o
kaon_matrix1.o: matrix1.o
.PHONY: kaon_always
override LIBFLAGSRPATH = -Wl,-rpath,'$$ORIGIN/../../lib:$$ORIGIN/../../../lib'
)";

constexpr std::string_view makefile_without_fbridge = R"(# {mark}
override MATRIX = kaon_glue.o{objects}
include makefile_without_kaon

madevent: LINKLIBS += -l:kaon_madevent.so -Wl,-rpath,'$$ORIGIN/../../lib'
madevent: makefile ../../lib/kaon_madevent.so
)";

constexpr std::string_view rule_for_copy = R"(
.DELETE_ON_ERROR:
kaon_matrix{suffix}.f: {source} makefile
	sed -e '1iC     {mark}' {extent} \
	    -e 's/^\s*ANS = 0D0\s*$$/&\n      CALL KAON_MADEVENT_EVENT({number}, P, {place}, AMP2, JAMP2)/' \
	    -e 's/^\s*T=MATRIX{suffix}(P ,NHEL(1,I),JC(1)[A-Z0-9, ]*)\s*$$/      CALL KAON_MADEVENT_HELICITY(P, NHEL(1,I), I, T)/' $< > $@
	@if sed '/FUNCTION MATRIX/,$$d' $@ | grep -i '^\s.*\bMATRIX{suffix} *('; then \
	  echo 'kaon: $< was edited, and Kaon cannot take the place of that call'; exit 1; fi
)";

/// The copy either takes the whole file's place, or stands beside it with SMATRIX1 alone.
constexpr std::string_view whole_copy = "-e '/FUNCTION MATRIX/,$$b'";
constexpr std::string_view renamed_smatrix =
    "-e '/FUNCTION MATRIX/,$$d' -e 's/SUBROUTINE SMATRIX1/SUBROUTINE KAON_SMATRIX/'";

constexpr std::string_view glue_source = R"(C     {mark}

C     One helicity's square by MadGraph's own code, with those of its diagrams and colour flows.
      SUBROUTINE KAON_FORTRAN(NUMBER, P, NHEL, IHEL, IVEC, NDIAGS, NFLOWS, SQUARE, DIAGS, FLOWS)
      IMPLICIT NONE
      INCLUDE 'nexternal.inc'
      INCLUDE 'maxamps.inc'
      INTEGER NUMBER, NHEL(NEXTERNAL), IHEL, IVEC, NDIAGS, NFLOWS, IC(NEXTERNAL)
      DOUBLE PRECISION P(0:3,NEXTERNAL), SQUARE, DIAGS(NDIAGS), FLOWS(NFLOWS)
      DOUBLE PRECISION AMP2(MAXAMPS), JAMP2(0:MAXFLOW)
{declarations}
      IC = 1
      AMP2 = 0
      JAMP2(1:) = 0
{calls}
      DIAGS = AMP2(1:NDIAGS)
      FLOWS = JAMP2(1:NFLOWS)
      END

C     The strong coupling of the event IVEC, and settings of the run card.
      SUBROUTINE KAON_SETTINGS(IVEC, COUPLING, LEAST_WIDTH, POLARISATIONS, STRATEGY)
      IMPLICIT NONE
{vector}      INCLUDE 'coupl.inc'
      INTEGER IVEC, STRATEGY, SDE_STRAT
      DOUBLE PRECISION COUPLING, LEAST_WIDTH, POLARISATIONS(2)
      DOUBLE PRECISION SMALL_WIDTH_TREATMENT, POL(2), TMIN_FOR_CHANNEL
      COMMON/NARROW_WIDTH/SMALL_WIDTH_TREATMENT
      COMMON/TO_POLARIZATION/POL
      COMMON/TO_CHANNEL_STRAT/TMIN_FOR_CHANNEL, SDE_STRAT
      COUPLING = {coupling}
      LEAST_WIDTH = SMALL_WIDTH_TREATMENT
      POLARISATIONS = POL
      STRATEGY = SDE_STRAT
      END
)";

constexpr std::string_view glue_for_fbridge = R"(
C     SMATRIX1 draws a flow that fits ICONFIG, but the events of a batch may be of several channels.
      SUBROUTINE KAON_SET_CONFIGURATION(CHANNEL)
      IMPLICIT NONE
      INCLUDE 'maxamps.inc'
      INCLUDE 'maxconfigs.inc'
      INTEGER CHANNEL, I, CONFSUB(MAXSPROC,LMAXCONFIGS), MAPCONFIG(0:LMAXCONFIGS), ICONFIG
      COMMON/TO_MCONFIGS/MAPCONFIG, ICONFIG
      INCLUDE 'config_subproc_map.inc'
      DO I=1,LMAXCONFIGS
        IF (CONFSUB(1,I).EQ.CHANNEL) ICONFIG = I
      ENDDO
      END
)";

/// The rule that makes the copy must find the start of the sum over helicities, and every call of MATRIXn.
void require_places_for_calls(const MatrixFile& matrix) {
  const std::string name = fmt::format("matrix{}(", matrix.suffix);
  const std::string usual_call = fmt::format("T=MATRIX{}(P ,NHEL(1,I),JC(1)", matrix.suffix);
  int starts = 0, calls = 0, mentions = 0;
  for (std::string_view line : lines_of(matrix.head)) {
    line = trimmed(line);
    starts += line == "ANS = 0D0" ? 1 : 0;
    const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789, ", usual_call.size());
    calls += line.starts_with(usual_call) && end + 1 == line.size() && line.back() == ')' ? 1 : 0;
  }
  for (const std::string& statement : fortran_statements(matrix.head))
    mentions += statement.find(name) != std::string::npos ? 1 : 0;
  // The headings of SMATRIXn and MATRIXn have the name too.
  if (starts != 1 || calls == 0 || mentions != calls + 2)
    fail("{} does not sum over helicities as the versions of MadEvent that Kaon knows do", matrix.path);
}

std::string call_of(const MatrixFile& matrix) {
  for (const std::string& argument : matrix.arguments) {
    constexpr std::string_view known[] = {"p", "nhel", "ic", "ihel", "amp2", "jamp2", "ivec"};
    if (std::ranges::count(known, argument) == 0)
      fail("{} is of a version of MadEvent that Kaon does not know: MATRIX takes {}", matrix.path, quote(argument));
  }
  return fmt::format("      IF (NUMBER.EQ.{}) SQUARE = MATRIX{}({})", matrix.number(), matrix.suffix,
                     fmt::join(matrix.arguments, ", "));
}

}  // namespace

bool uses_fbridge(const SubprocessFolder& subprocess) { return exists(subprocess.path() / "fbridge.inc"); }

std::string makefile_text(const SubprocessFolder& subprocess) {
  const bool has_fbridge = uses_fbridge(subprocess);
  std::string objects, rules;
  for (const MatrixFile& matrix : subprocess.matrices()) {
    require_places_for_calls(matrix);
    objects += fmt::format(" kaon_matrix{}.o", matrix.suffix);
    rules +=
        fmt::format(rule_for_copy, fmt::arg("mark", added_mark), fmt::arg("suffix", matrix.suffix),
                    fmt::arg("number", matrix.number()), fmt::arg("extent", has_fbridge ? renamed_smatrix : whole_copy),
                    fmt::arg("source", std::filesystem::path(matrix.path).filename().string()),
                    fmt::arg("place", matrix.takes("ivec") ? "IVEC" : "1"));
  }
  if (has_fbridge) return fmt::format(makefile_with_fbridge, fmt::arg("mark", added_mark)) + rules;
  return fmt::format(makefile_without_fbridge, fmt::arg("mark", added_mark), fmt::arg("objects", objects)) + rules;
}

std::string glue_text(const SubprocessFolder& subprocess) {
  std::vector<std::string> declarations, calls;
  // Until MadEvent had batches, the squares were in a common block.
  if (!subprocess.matrices()[0].takes("amp2")) declarations.emplace_back("      COMMON/TO_AMPS/AMP2, JAMP2");
  for (const MatrixFile& matrix : subprocess.matrices()) {
    declarations.push_back(fmt::format("      DOUBLE PRECISION MATRIX{}", matrix.suffix));
    calls.push_back(call_of(matrix));
  }
  const bool has_batches = exists(subprocess.path() / "../../Source/vector.inc");
  const bool has_many_couplings =
      lower_case(text_of_file(subprocess.path() / "coupl.inc")).find("all_g(") != std::string::npos;
  return fmt::format(glue_source, fmt::arg("mark", added_mark),
                     fmt::arg("declarations", fmt::format("{}", fmt::join(declarations, "\n"))),
                     fmt::arg("calls", fmt::format("{}", fmt::join(calls, "\n"))),
                     fmt::arg("vector", has_batches ? "      INCLUDE '../../Source/vector.inc'\n" : ""),
                     fmt::arg("coupling", has_many_couplings ? "ALL_G(IVEC)" : "G"))
      .append(uses_fbridge(subprocess) ? glue_for_fbridge : "");
}

}  // namespace kaon::detail::madgraph
