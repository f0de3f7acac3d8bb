#include "bindings/c_rows.hpp"
#include "kaon/amplitude/flat_phase_space.hpp"
#include "kaon/amplitude/model/param_card.hpp"

namespace kaon::detail {
namespace {

class BindingsCDevice : public CRows {
 protected:
  template <class T>
  DeviceView<T> there(const std::vector<T>& items) {
    return upload(context, "kaon::test", items);
  }
};

TEST_F(BindingsCDevice, SolvesAndPreconditionsInPlace) {
  const test::PlainRows rows = test::plate(50);
  const std::vector<double> exact = test::random_values(rows.size(), 1);
  ASSERT_TRUE(succeeds(kaon_solver_set_memory(solver, KAON_DEVICE_MEMORY)));
  set("rtol", "1e-12");
  for (const int base : {0, 1}) {
    take_share(rows, base);
    ASSERT_TRUE(succeeds(kaon_solver_set_up(solver, count(), there(offsets).data(), there(columns).data(),
                                            there(std::vector(values.size(), 1.0)).data(), base)));
    ASSERT_TRUE(succeeds(kaon_solver_set_values(solver, there(values).data())));
    const auto x = there(std::vector<double>(count()));
    ASSERT_TRUE(succeeds(
        kaon_solver_solve(solver, there(share_of(test::multiply(rows, exact))).data(), x.data(), nullptr, nullptr)));
    const std::vector<double> found = download(context, x);
    for (int row = 0; row < count(); ++row) EXPECT_NEAR(found[row], exact[mine.begin + row], 1e-8);
  }

  set("role", "preconditioner");
  const std::vector<double> r = share_of(exact);
  std::vector<double> on_host(count());
  const auto z = there(on_host);
  ASSERT_TRUE(succeeds(kaon_solver_precondition(solver, there(r).data(), z.data())));
  ASSERT_TRUE(succeeds(kaon_solver_set_memory(solver, KAON_HOST_MEMORY)));
  ASSERT_TRUE(succeeds(kaon_solver_precondition(solver, r.data(), on_host.data())));
  const std::vector<double> on_device = download(context, z);
  for (int row = 0; row < count(); ++row) EXPECT_NEAR(on_device[row], on_host[row], 1e-10);
  EXPECT_TRUE(count() == 0 || on_host[0] != 0);
}

TEST_F(BindingsCDevice, ChecksTheArraysThere) {
  take_share(test::plate(10), 1);
  ASSERT_TRUE(succeeds(kaon_solver_set_memory(solver, KAON_DEVICE_MEMORY)));
  const auto set_up = [&] {
    return kaon_solver_set_up(solver, count(), there(offsets).data(), there(columns).data(), there(values).data(), 1);
  };
  const bool is_last = mine.end == 100 && count() > 0;
  if (is_last) values[2] = HUGE_VAL;
  EXPECT_TRUE(is_refused(set_up(), "has inf after 2 finite numbers"));
  if (is_last) columns[1] = 0;
  EXPECT_TRUE(is_refused(set_up(), "the column 0 is outside 1 to 100"));
  if (is_last) offsets[1] = -5;
  EXPECT_TRUE(is_refused(set_up(), "the offsets fall from 1 to -5"));
}

TEST_F(BindingsCDevice, GivesTheHostsMatrixElements) {
  constexpr int events = 300, components = 20;
  const char* name = "u u~ > d d~ g";
  const Momenta points(5, events);
  FlatPhaseSpace(Process(standard_model(ParamCard::standard()), name), 1000, 1).generate(context, 0, points);
  std::vector<double> momenta = points.to_host(context), alpha_s, randoms;
  // Rounded events are repaired on the host.
  for (int index = 0; index < 100 * components; ++index) momenta[index] = std::round(momenta[index] * 1e6) / 1e6;
  for (int event = 0; event < events; ++event)
    alpha_s.push_back(0.1 + 1e-4 * event), randoms.push_back(1.0 * event / events);

  kaon_bridge* bridge = nullptr;
  ASSERT_TRUE(succeeds(kaon_bridge_create(&bridge, name, nullptr, KAON_KEEP_T_CHANNEL_WIDTHS)));
  std::vector<double> wanted(events);
  std::vector<int> wanted_flows(events);
  ASSERT_TRUE(succeeds(kaon_bridge_evaluate(bridge, events, momenta.data(), alpha_s.data(), nullptr, randoms.data(),
                                            wanted.data(), nullptr, wanted_flows.data())));
  ASSERT_TRUE(succeeds(kaon_bridge_set_memory(bridge, KAON_DEVICE_MEMORY)));
  const auto flows = there(std::vector<int>(events));
  for (int* chosen : {static_cast<int*>(nullptr), flows.data()}) {
    const auto results = there(std::vector<double>(events));
    ASSERT_TRUE(succeeds(kaon_bridge_evaluate(bridge, events, there(momenta).data(), there(alpha_s).data(), nullptr,
                                              there(randoms).data(), results.data(), nullptr, chosen)));
    const std::vector<double> found = download(context, results);
    for (int event = 0; event < events; ++event) EXPECT_NEAR(found[event] / wanted[event], 1, 1e-11) << event;
  }
  EXPECT_EQ(download(context, flows), wanted_flows);

  momenta[200 * components + 9] += 50;
  const auto results = there(wanted);
  EXPECT_TRUE(is_refused(kaon_bridge_evaluate(bridge, events, there(momenta).data(), nullptr, nullptr, nullptr,
                                              results.data(), nullptr, nullptr),
                         "event 201"));
  EXPECT_TRUE(std::isnan(download(context, results)[0]));
  EXPECT_TRUE(succeeds(kaon_bridge_destroy(bridge)));
}

}  // namespace
}  // namespace kaon::detail
