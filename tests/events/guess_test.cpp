#include "events/setups.hpp"
#include "kaon/events/guess/network_fit.hpp"
#include "kaon/events/sampling/integrand.hpp"
#include "kaon/events/sampling/weight_tally.hpp"

namespace kaon::detail::events {
namespace {

class EventsGuess : public testing::Test {
 protected:
  static RunSetup partonic_setup() {
    GeneratorOptions options = test::options_for("g g > t t~ g", {"ptj=50", "lpp1=0", "lpp2=0"});
    options.alpha_s = 0.118;
    return {Communicator(MPI_COMM_WORLD), "g g > t t~ g", ParamCard::standard(), options};
  }

  template <class Use>
  void for_batches(StreamPurpose purpose, GlobalIndex points, const Use& use) {
    for (GlobalIndex first = 0; first < points; first += batch.capacity) {
      const IndexRange range{first, std::min(first + batch.capacity, points)};
      integrand.evaluate(purpose, range, batch);
      use(range.size());
    }
  }

  WeightTotals totals_of(GlobalIndex points) {
    WeightTally tally({1}, {0});
    for_batches(StreamPurpose::events, points, [&](GlobalIndex count) { tally.add(context, 0, batch, count); });
    return tally.end_round(context)[0];
  }

  TrainingSamples samples_of(GlobalIndex points, double typical) {
    TrainingSamples samples;
    for_batches(StreamPurpose::integration, points,
                [&](GlobalIndex) { integrand.add_samples(batch, typical, 1, samples); });
    samples.keep_newest(samples.size());
    return samples;
  }

  static void expect_same_mean(const WeightTotals& first, const WeightTotals& second) {
    const Estimate one({&first, 1}), other({&second, 1});
    EXPECT_LT(other.error, 0.02 * other.value);
    EXPECT_NEAR(one.value, other.value, 3.5 * std::hypot(one.error, other.error));
  }

  Context context{MPI_COMM_SELF};
  const RunSetup setup = partonic_setup();
  const PartonDensities densities{context, nullptr, setup.coupling};
  Integrand integrand = Integrand::all_of(context, setup, densities)[0];
  PointBatch batch{5, 4096};
};

TEST_F(EventsGuess, TheRoughDensityIsCloseToTheExactOne) {
  integrand.evaluate(StreamPurpose::events, IndexRange{0, 1000}, batch);
  const std::vector<double> exact = download(context, batch.densities);
  integrand.sampler().find_rough_densities(batch, {batch.size});
  const std::vector<double> rough = download(context, batch.densities);
  ASSERT_GT(batch.size, 300);
  for (LocalIndex slot = 0; slot < batch.size; ++slot) ASSERT_NEAR(rough[slot] / exact[slot], 1, 2e-3);
}

TEST_F(EventsGuess, ATrainedGuessSavesMatrixElementsAndKeepsTheMean) {
  const WeightTotals plain = totals_of(100'000);
  const double mean = plain.mean(plain.sum);
  const TrainingSamples samples = samples_of(10'000, mean);
  NetworkFit fit(samples);
  const double linear_shortfall = fit.shortfall(samples);
  fit.train(samples, 1e5);
  EXPECT_LT(std::log(fit.shortfall(samples)), 0.6 * std::log(linear_shortfall));
  integrand.first_stage().set_guess({fit.parameters(), 10 * mean, 0.01});
  const WeightTotals thinned = totals_of(100'000);
  expect_same_mean(plain, thinned);
  EXPECT_NEAR(static_cast<double>(thinned.weighed), 10'000, 1500);
}

TEST_F(EventsGuess, AUselessGuessKeepsTheMeanToo) {
  const WeightTotals plain = totals_of(200'000);
  const NetworkLayout layout{integrand.first_stage().inputs()};
  for (const float constant : {-1e4F, -20.0F, 1e4F, NAN}) {
    std::vector<float> parameters(layout.size());
    parameters[layout.constant()] = constant;
    parameters[layout.linear() + 2] = 1;
    integrand.first_stage().set_guess({parameters, plain.mean(plain.sum), 0.2});
    expect_same_mean(plain, totals_of(200'000));
  }
}

}  // namespace
}  // namespace kaon::detail::events
