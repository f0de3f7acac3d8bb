#include <cstring>
#include <thread>

#include "events/setups.hpp"
#include "kaon/events/cuts/observables.hpp"
#include "kaon/events/generator.hpp"
#include "kaon/events/sampling/integrand.hpp"
#include "kaon/events/unweighting/maximum_weights.hpp"
#include "support/errors.hpp"
#include "support/events.hpp"

namespace kaon::detail::events {
namespace {

using test::options_for;

class EventsSampling : public testing::Test {
 protected:
  /// RAMBO shares nothing with the channels, and for massless particles its points have one known weight.
  std::pair<double, double> flat_cross_section(const RunSetup& setup, int count) {
    const SubprocessGroup& group = setup.groups[0];
    const int n = group.outgoing();
    const double s = setup.beams.s;
    const test::Points points = test::flat_points(context, group.process, count, std::sqrt(s));
    const MatrixElement element(context, group.process, Precision::double_precision, TChannelWidths::gauge_invariant);
    const std::vector<double> values =
        test::evaluate(context, element, test::on_device(context, group.process, points));
    double sum = 0;
    double squares = 0;
    for (int event = 0; event < count; ++event) {
      FourMomentum momenta[most_outgoing];
      std::memcpy(momenta, &points[4 * (std::size_t{1} * event * (n + 2) + 2)], n * sizeof(FourMomentum));
      if (!Observables(momenta, n, 0).pass(group.cuts.data(), static_cast<int>(group.cuts.size()))) continue;
      sum += values[event] / count;
      squares += square(values[event]) / count;
    }
    const double volume = std::pow(pi / 2, n - 1) * std::pow(s, n - 2) / (std::tgamma(n) * std::tgamma(n - 1));
    const double factor = 389379660 / (2 * s) * volume * std::pow(2 * pi, 4 - 3 * n);
    return {factor * sum, factor * std::sqrt((squares - sum * sum) / count)};
  }

  void check_finite(const std::string& process, const std::vector<std::string>& settings,
                    const ParamCard& card = ParamCard::standard()) {
    const EventGenerator generator(context, process, card, options_for(process, settings));
  }

  Context context;
};

TEST_F(EventsSampling, TheChannelsAgreeWithFlatSampling) {
  const std::vector<std::string> hard{"ptj=100", "ptl=100", "etaj=1.2", "drjj=1.2", "drll=0.9", "drjl=0.9", "mmll=150"};
  const std::pair<const char*, int> cases[] = {
      {"g g > g g g", 40000}, {"g u > u d d~ g", 150000}, {"u u~ > e+ e- d d~", 200000}};
  for (const auto& [process, points] : cases) {
    GeneratorOptions options = options_for(process, hard);
    options.alpha_s = 0.118;
    options.relative_tolerance = 0.007;
    options.events = 0;
    EventGenerator generator(context, process, ParamCard::standard(), options);
    const Integral& integral = generator.integrate();
    const auto [value, error] = flat_cross_section(generator.setup(), points);
    EXPECT_LT(error, 0.03 * value) << process;
    EXPECT_NEAR(integral.value, value, 3.5 * std::hypot(error, integral.error)) << process;
  }
}

TEST_F(EventsSampling, ErrorsMatchTheScatterOfManySeeds) {
  // Twenty seeds cannot tell a fluctuation from an error that is a third too small.
  constexpr int seeds = 100;
  const std::string process = "e+ e- > mu+ mu- a";
  GeneratorOptions options = options_for(process);
  options.relative_tolerance = 0.01;
  options.events = 0;
  std::vector<Integral> integrals;
  double mean = 0;
  for (options.seed = 1; options.seed <= seeds; ++*options.seed) {
    EventGenerator generator(context, process, ParamCard::standard(), options);
    mean += integrals.emplace_back(generator.integrate()).value / seeds;
  }
  double chi_squared = 0;
  for (const Integral& integral : integrals) chi_squared += square((integral.value - mean) / integral.error);
  EXPECT_NEAR(chi_squared, seeds - 1, 3.5 * std::sqrt(2 * (seeds - 1)));
}

TEST_F(EventsSampling, TheDensityOfManyParticlesHasTheRightVolume) {
  // Six outgoing particles take the density kernel with the larger arrays.
  const RunSetup setup = test::setup_of("z > ve ve~ vm vm~ vt vt~");
  const PartonDensities densities(context, nullptr, setup.coupling);
  const Integrand integrand = Integrand::all_of(context, setup, densities)[0];
  PointBatch batch(7, integrand.batch_size());
  constexpr GlobalIndex points = 60000;
  double volume = 0;
  for (GlobalIndex first = 0; first < points; first += batch.capacity) {
    integrand.evaluate(StreamPurpose::events, IndexRange{first, std::min(first + batch.capacity, points)}, batch);
    const std::vector<double> weights = download(context, batch.weights);
    const std::vector<double> values = download(context, batch.matrix_elements);
    for (LocalIndex slot = 0; slot < batch.size; ++slot) volume += 2 * 91.188 * weights[slot] / values[slot] / points;
  }
  EXPECT_NEAR(volume / (std::pow(pi / 2, 5) * std::pow(91.188, 8) / (120 * 24) * std::pow(2 * pi, -14)), 1, 0.06);
}

TEST_F(EventsSampling, AGroupsMembersHaveTheSameMatrixElement) {
  for (const SubprocessGroup& group : test::setup_of("p p > l+ vl j j").groups) {
    const test::Points points = test::flat_points(context, group.process, 2);
    const auto& pdg = group.subprocesses.back().pdg;
    const std::string last = fmt::format("{} {} > {} {} {} {}", pdg[0], pdg[1], pdg[2], pdg[3], pdg[4], pdg[5]);
    EXPECT_TRUE(test::agree(test::evaluate(context, test::make_process(last), points),
                            test::evaluate(context, group.process, points), 1e-12))
        << last;
  }
}

TEST_F(EventsSampling, ADivergentIntegralIsRefusedWithItsCut) {
  EXPECT_REFUSED(check_finite("p p > t t~ j", {"ptj=0"}), "positive ptj");
  EXPECT_REFUSED(check_finite("p p > t t~ j j", {"drjj=0"}), "positive drjj or mmjj");
  EXPECT_REFUSED(check_finite("p p > j j", {"ptj=0"}), "positive ptj");
  EXPECT_REFUSED(check_finite("p p > b b~ j", {"ptj=0", "etaj=2"}), "positive ptj");
  EXPECT_REFUSED(check_finite("g g > g g", {"ptj=0", "etaj=-1"}), "along a beam");
  EXPECT_REFUSED(check_finite("p p > e+ e-", {"ptl=0"}), "positive ptl");
  EXPECT_REFUSED(check_finite("p p > e+ e- j", {"drll=0"}), "positive drll or mmll");
  EXPECT_REFUSED(check_finite("p p > a j j", {"draj=0"}), "positive draj");
  EXPECT_REFUSED(check_finite("p p > z j", {"ptj=0"}), "positive ptj");
  EXPECT_REFUSED(check_finite("e+ e- > e+ e-", {"ptl=0", "etal=-1"}), "positive ptl");
  EXPECT_REFUSED(check_finite("e+ e- > e+ e- t t~", {"ptl=0", "etal=-1"}), "positive ptl");
  EXPECT_REFUSED(check_finite("e+ e- > ve ve~ a", {"pta=0"}), "positive pta");
  EXPECT_REFUSED(check_finite("e+ e- > t t~ g", {"ptj=0"}), "g is soft");
  EXPECT_REFUSED(check_finite("z > e+ e- a", {"pta=5"}), "positive dral");
  EXPECT_REFUSED(check_finite("t > b e+ ve", {}, test::zero_width_card()), "decay 24");
}

TEST_F(EventsSampling, AnExchangeThatABeamsDecayPutsOnShellIsRefused) {
  EXPECT_REFUSED(check_finite("z e- > e- z", {"ptl=5", "etal=-1"}), "the beam z decays to e-");
  EXPECT_REFUSED(check_finite("e- z > e- z", {"ptl=5", "etal=-1"}), "the beam z decays to e-");
  EXPECT_REFUSED(check_finite("t e- > b ve z", {}), "the beam t decays to b");
  EXPECT_REFUSED(check_finite("p w+ > z j", {}), "the beam w+ decays");
  EXPECT_REFUSED(check_finite("ta+ ta- > w+ e- ve~", {"ptl=0", "etal=-1"}), "the beam ta- decays to e- ve~");
  // The decay's products are too soft for the cuts, or the other beam cannot absorb a real particle.
  EXPECT_NO_THROW(check_finite("ta+ ta- > w+ e- ve~", {}));
  EXPECT_NO_THROW(check_finite("z e- > e- z", {"ptl=9", "etal=-1"}));
  EXPECT_NO_THROW(check_finite("t e- > b ve", {}));
  EXPECT_NO_THROW(check_finite("w+ w- > z z", {}));
}

TEST_F(EventsSampling, AnyCutThatClosesTheLimitWillDo) {
  const std::pair<const char*, std::vector<std::string>> cases[] = {
      {"e+ e- > e+ e-", {"ptl=0"}},
      {"e+ e- > e+ e- h", {"ptl=0", "etal=-1", "drll=0"}},
      {"e+ e- > z h", {}},
      {"e+ e- > z a", {"pta=0"}},
      {"e+ e- > w+ w-", {}},
      {"p p > j j", {"ptj=0", "mmjj=100"}},
      {"p p > j j", {"ptj=0", "etaj=-1", "ptj1min=50"}},
      {"p p > z j", {"ptj=0", "etaj=-1", "ptheavy=50"}},
      {"p p > e+ e- j", {"ptj=0", "ptllmin=30"}},
      {"p p > e+ e-", {"ptl=0", "etal=-1", "drll=0", "mmll=20"}},
      {"p p > e+ ve", {"ptl=0", "etal=-1"}},
      {"p p > a j j", {"ptgmin=20"}},
      {"p p > h j j QCD=0", {"ptj=0", "etaj=-1", "drjj=0"}},
      {"p p > b b~", {}},
  };
  for (const auto& [process, settings] : cases) EXPECT_NO_THROW(check_finite(process, settings)) << process;
}

TEST_F(EventsSampling, TheStreamGivesTheEventsThatWereAskedFor) {
  GeneratorOptions options = options_for("e+ e- > z h");
  options.events = 1234;
  EventGenerator generator(context, "e+ e- > z h", ParamCard::standard(), options);
  double weights = 0;
  Event event;
  EventStream stream = generator.events();
  while (stream.next()) {
    for (GlobalIndex index = 0; index < stream.size(); ++index) {
      stream.get(index, event);
      weights += event.weight;
    }
  }
  EXPECT_EQ(stream.totals().events, 1234);
  EXPECT_NEAR(context.communicator().sum(weights) / 1234 / generator.integrate().value, 1, 1e-3);
}

TEST_F(EventsSampling, ARunMayStopBeforeItsFirstPoint) {
  EventGenerator generator(context, "e+ e- > z h", ParamCard::standard(), options_for("e+ e- > z h"));
  const Integral& integral = generator.integrate([](const GeneratorStatus&) { return false; });
  EXPECT_EQ(integral.ending, Integral::Ending::interrupted);
  EXPECT_EQ(integral.points, 0);
  EXPECT_FALSE(generator.events().next());
}

TEST(EventsMaximumWeights, CoverARareLargeWeightOnlyIfThatIsCheap) {
  const auto maximum_with_one_weight_of = [](double large) {
    WeightTotals group{.points = 100'000, .nonzero = 100'000, .magnitude = 99'999 + large, .typical = 1};
    group.histogram.resize(weight_bins);
    group.histogram[octaves_below * bins_in_octave] = 99'999;
    group.histogram[static_cast<int>((octaves_below + std::log2(large)) * bins_in_octave)] = 1;
    return MaximumWeights({&group, 1}).weights[0];
  };
  EXPECT_GT(maximum_with_one_weight_of(1.3), 1.3);
  EXPECT_LT(maximum_with_one_weight_of(3), 1.05);
}

TEST_F(EventsSampling, TheStreamGivesLessToARankThatHasOtherWork) {
  const Communicator& ranks = context.communicator();
  if (ranks.size() == 1) GTEST_SKIP();
  GeneratorOptions options = options_for("e+ e- > z h");
  options.events = 100000;
  EventGenerator generator(context, "e+ e- > z h", ParamCard::standard(), options);
  GlobalIndex own = 0;
  for (EventStream stream = generator.events(); stream.next(); own += stream.size()) {
    if (ranks.is_root()) std::this_thread::sleep_for(std::chrono::milliseconds(300));
  }
  EXPECT_EQ(ranks.sum(own), 100000);
  EXPECT_EQ(own < 0.9 * 100000 / ranks.size(), ranks.is_root()) << own;
}

}  // namespace
}  // namespace kaon::detail::events
