#include <numeric>

#include "kaon/amplitude/evaluation/executable.hpp"
#include "kaon/amplitude/event_details.hpp"
#include "kaon/amplitude/table/flow_table.hpp"
#include "support/errors.hpp"
#include "support/events.hpp"

namespace kaon::detail {
namespace {

using namespace test;

std::vector<double> normalised(std::vector<double> values) {
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value /= total;
  return values;
}

class AmplitudeDetails : public testing::Test {
 protected:
  EventDetails details_of(const Process& process, const Points& points, const std::vector<double>& alpha_s = {}) {
    const DetailedMatrixElement element(context, process);
    flows = element.colour_flows();
    const Momenta momenta = on_device(context, process, points);
    return element.evaluate(momenta, DeviceView<double>("kaon::test", momenta.events()),
                            upload(context, "kaon::test", alpha_s));
  }

  /// The share of each helicity that has one, written like "+-+-".
  std::map<std::string, double> shares(const Process& process, const Points& point) {
    const std::vector<double> values = details_of(process, point).helicity_values(context);
    const double total = std::accumulate(values.begin(), values.end(), 0.0);
    std::map<std::string, double> found;
    for (int combination = 0; combination < process.helicity_combinations(); ++combination) {
      std::string name;
      for (const int helicity : process.helicities(combination)) name += "-0+"[helicity + 1];
      if (values[combination] > 1e-20 * total) found[name] = values[combination] / total;
    }
    return found;
  }

  Context context;
  std::vector<std::vector<amplitude::ColourLines>> flows;
  /// s = 100, t = -20, u = -80
  const Points scattering{5, 0, 0, 5, 5, 0, 0, -5, 5, 0, 4, 3, 5, 0, -4, -3};
};

TEST_F(AmplitudeDetails, HelicitiesAddUpToTheValue) {
  for (const char* text : {"g g > t t~ g", "g g > g g g g", "u u~ > u u~ g QED=2", "e+ e- > w+ w- h", "t > b w+ g"}) {
    const Process process = make_process(text);
    const Points points = flat_points(context, process, 3);
    const std::vector<double> couplings{0.1, 0.118, 0.15};
    const std::vector<double> values = details_of(process, points, couplings).helicity_values(context);
    std::vector<double> sums(3, 0.0);
    for (std::size_t index = 0; index < values.size(); ++index)
      sums[index / process.helicity_combinations()] += values[index];
    const std::vector<double> expected =
        evaluate(context, MatrixElement(context, process), on_device(context, process, points), couplings);
    EXPECT_TRUE(agree(sums, expected, 1e-11)) << text;
  }
}

TEST_F(AmplitudeDetails, GluonHelicitiesFollowParkeAndTaylor) {
  const auto found = shares(make_process("g g > g g"), scattering);
  const double total = 2 * (1e8 + 16e4 + 4096e4);
  EXPECT_EQ(found.size(), 6U);
  EXPECT_NEAR(found.at("++++"), 1e8 / total, 1e-13);
  EXPECT_NEAR(found.at("+-+-"), 4096e4 / total, 1e-13);
  EXPECT_NEAR(found.at("+--+"), 16e4 / total, 1e-13);
}

TEST_F(AmplitudeDetails, WeakDecaysAreLeftHanded) {
  EXPECT_EQ(shares(make_process("u d~ > e+ ve"), scattering), (std::map<std::string, double>{{"-++-", 1}}));
  ParamCard card = ParamCard::standard();
  card.set("mass", 5, 0);
  const Process decay = make_process("t > b w+", card);
  const auto found = shares(decay, flat_points(context, decay, 1));
  const double ratio = std::pow(173 / decay.particle(2).mass, 2);
  EXPECT_EQ(found.size(), 4U);
  EXPECT_NEAR(found.at("+-0") + found.at("--0"), ratio / (ratio + 2), 1e-13);
  EXPECT_NEAR(found.at("+--") + found.at("---"), 2 / (ratio + 2), 1e-13);
}

TEST_F(AmplitudeDetails, GluonExchangeSwapsColours) {
  details_of(make_process("u d > u d"), scattering);
  ASSERT_EQ(flows.size(), 1U);
  EXPECT_EQ(flows[0][0], flows[0][3]);
  EXPECT_EQ(flows[0][1], flows[0][2]);
  EXPECT_TRUE(flows[0][0][0] > 0 && flows[0][0][1] == 0 && flows[0][0] != flows[0][1]);
  details_of(make_process("g g > g g"), scattering);
  EXPECT_EQ(flows.size(), 6U);
}

TEST_F(AmplitudeDetails, AreRefusedInSinglePrecision) {
  const Process process = make_process("g g > t t~");
  const amplitude::Table table = amplitude::build_table(process, {.details = true});
  EXPECT_REFUSED(amplitude::Executable<float>(context, process, table), "need double precision");
}

TEST_F(AmplitudeDetails, EachHelicitysFlowWeightsAddUpToTheSummedOnes) {
  for (const char* text :
       {"g g > t t~ g", "g g > g g g g", "u u~ > u u~ g QED=2", "g u > d w+ g h", "u d~ > w+ g a", "t > b w+ g"}) {
    const Process process = make_process(text);
    const int count = process.helicity_combinations();
    const Points point = flat_points(context, process, 1);
    Points points;
    for (int event = 0; event < count; ++event) points.insert(points.end(), point.begin(), point.end());
    const std::size_t stride = amplitude::detail_stride_for(count);
    const auto details_from = [&](const amplitude::Table& table, std::vector<double> first_row) {
      first_row.resize(stride * table.details);
      const DeviceView<double> details = upload(context, "kaon::test", first_row);
      const amplitude::Executable<double> executable(context, process, table);
      const Momenta momenta = on_device(context, process, points);
      const DeviceView<double> couplings = upload(context, "kaon::test", std::vector(count, 0.2));
      const DeviceView<double> values("kaon::test", count);
      executable.run(momenta, couplings, values, details, stride);
      return download(context, details);
    };
    std::vector<double> codes(count);
    for (int event = 0; event < count; ++event) codes[event] = amplitude::helicity_code(process, event);
    const amplitude::TableOptions options = amplitude::table_options(context, process, true, TChannelWidths::kept);
    const amplitude::Table summed = amplitude::build_table(process, options);
    const amplitude::Table by_flow = amplitude::build_flow_table(process, options);
    const std::vector<double> sums = details_from(summed, {});
    const std::vector<double> parts = details_from(by_flow, codes);
    ASSERT_EQ(by_flow.colour_flows, summed.colour_flows);
    std::vector<double> found(by_flow.flow_details.size());
    std::vector<double> expected;
    std::vector<double> of_helicity(count);
    for (std::size_t flow = 0; flow < found.size(); ++flow) {
      expected.push_back(sums[summed.flow_details[flow] * stride]);
      for (int event = 0; event < count; ++event) {
        const double part = parts[by_flow.flow_details[flow] * stride + event];
        found[flow] += part;
        of_helicity[event] += part;
      }
    }
    EXPECT_TRUE(agree(normalised(found), normalised(expected), 1e-10)) << text;
    if (found.size() > 1) continue;
    // A single flow's weight is the helicity's value.
    const std::vector<double> values = normalised(details_of(process, point).helicity_values(context));
    for (int event = 0; event < count; ++event)
      EXPECT_NEAR(normalised(of_helicity)[event], values[event], 1e-12) << text;
  }
}

TEST(AmplitudeDraw, OneEventAndAPackFollowTheSameRule) {
  // The first weight is rounding noise, and the third and the last are zero.
  const double weights[] = {1e-30, 1, 0, 3, 0};
  const std::pair<double, int> cases[] = {{-1, 1}, {0, 1}, {0.249, 1}, {0.25, 3}, {1, 3}};
  for (const auto& [random, expected] : cases) {
    for (const double scale : {1.0, 0.0, HUGE_VAL, std::nan("")}) {
      const auto weight_of = [&](int index) { return scale * weights[index]; };
      const auto packed = amplitude::draw_in_proportion(
          5, splat<Pack<double>>(random), [&](int index) { return splat<Pack<double>>(weight_of(index)); },
          [](int index) { return index; });
      EXPECT_EQ(amplitude::draw_index(5, random, weight_of), scale == 1 ? expected : -1) << random << ' ' << scale;
      EXPECT_EQ(lane(packed, 0), scale == 1 ? expected : -1) << random << ' ' << scale;
    }
  }
}

TEST_F(AmplitudeDetails, DrawsFollowTheWeights) {
  // In g g > q q~, the flow that gives the first gluon's colour to the quark has the share u^2 / (t^2 + u^2).
  const Process process = make_process("g g > u u~");
  constexpr int events = 20'000;
  Points points;
  for (int event = 0; event < events; ++event) points.insert(points.end(), scattering.begin(), scattering.end());
  const EventDetails details = details_of(process, points);
  const std::vector<double> values = details.helicity_values(context);
  const double total = std::accumulate(values.begin(), values.begin() + 16, 0.0);
  std::vector<double> drawn(16, 0.0);
  double direct = 0;
  for (const EventDetails::Draw& draw : download(context, details.draw(context, 1, 0))) {
    drawn.at(draw.helicity) += 1.0 / events;
    direct += flows.at(draw.flow)[0][0] == flows.at(draw.flow)[2][0] ? 1.0 / events : 0;
  }
  EXPECT_NEAR(direct, 64.0 / 68, 0.007);
  for (int helicity = 0; helicity < 16; ++helicity) {
    EXPECT_NEAR(drawn[helicity], values[helicity] / total, 4 * std::sqrt(values[helicity] / total / events) + 1e-15);
  }
}

}  // namespace
}  // namespace kaon::detail
