#include <cmath>
#include <numbers>

#include "bindings/c_status.hpp"
#include "support/folder.hpp"

namespace kaon::detail {
namespace {

class BindingsCGenerator : public testing::Test {
 protected:
  BindingsCGenerator() { EXPECT_TRUE(succeeds(kaon_generator_create(&generator, MPI_COMM_WORLD))); }
  ~BindingsCGenerator() override { EXPECT_TRUE(succeeds(kaon_generator_destroy(generator))); }

  int set(const char* name, const std::string& value) {
    return kaon_generator_set_option(generator, name, value.c_str());
  }

  /// Returns the number of events on all ranks.
  template <class Visit>
  int for_each_event(const Visit& visit) {
    int count = 0;
    for (const kaon_event* event = nullptr; succeeds(kaon_generator_next_event(generator, &event)) && event; ++count)
      visit(*event);
    EXPECT_STREQ(kaon_message(), "");
    return ranks.sum(count);
  }

  Communicator ranks{MPI_COMM_WORLD};
  test::Folder folder{ranks};
  kaon_generator* generator = nullptr;
};

TEST_F(BindingsCGenerator, MakesMuonPairsAsQedDoes) {
  constexpr int events = 4000;
  ASSERT_TRUE(succeeds(set("process", "e+ e- > mu+ mu- / z")));
  ASSERT_TRUE(succeeds(set("sqrt-s", "20")));
  ASSERT_TRUE(succeeds(set("events", "4e3")));
  for (const char* no_cut : {"ptl=0", "etal=-1", "drll=0"}) ASSERT_TRUE(succeeds(set("set", no_cut)));
  double value = 0, error = 0, squares = 0, alpha = 0;
  ASSERT_TRUE(succeeds(kaon_generator_integrate(generator, &value, &error)));
  const auto add = [&](const kaon_event& event) {
    ASSERT_EQ(event.particle_count, 4);
    const kaon_particle& muon = event.particles[3];
    EXPECT_TRUE(muon.pdg == 13 && muon.status == 1 && muon.mothers[1] == 2 && muon.colours[0] == 0);
    EXPECT_EQ(muon.helicity, -event.particles[2].helicity);
    squares += std::pow(muon.momentum[3] / muon.momentum[0], 2);
    alpha = event.alpha_qed;
  };
  EXPECT_EQ(for_each_event(add), events);
  EXPECT_EQ(for_each_event(add), 0);
  // 4 pi alpha^2 / 3 s, and the mean of cos^2 under 1 + cos^2.
  EXPECT_NEAR(value, 4 * std::numbers::pi * std::pow(ranks.max(alpha) / 20, 2) / 3 * 3.893794e8,
              4 * error + 1e-5 * value);
  EXPECT_NEAR(ranks.sum(squares) / events, 0.4, 0.025);

  ASSERT_TRUE(succeeds(kaon_generator_write_events(generator, folder.path("muons.lhe").c_str())));
  EXPECT_NE(folder.read("muons.lhe").find("</event>\n</LesHouchesEvents>"), std::string::npos);
  const double first_reading = ranks.sum(std::exchange(squares, 0));
  EXPECT_EQ(for_each_event(add), events);
  EXPECT_NEAR(ranks.sum(squares), first_reading, 1e-8);
}

TEST_F(BindingsCGenerator, RunsAScriptWithItsCardsAndAGrid) {
  folder.write("zh_reweight_card.dat", "launch --rwgt_name=same\nset yukawa 6 150\n");
  ASSERT_TRUE(
      succeeds(set("script", folder.write("zh_proc_card.dat", "generate e+ e- > z h\nlaunch\nset ebeam 125\n"))));
  ASSERT_TRUE(succeeds(set("events", "10")));
  ASSERT_TRUE(succeeds(set("save-grid", folder.path("grid.json"))));
  const auto has_weight = [](const kaon_event& event) {
    ASSERT_EQ(event.weight_count, 1);
    EXPECT_NEAR(event.weights[0] / event.weight, 1, 1e-9);
  };
  EXPECT_EQ(for_each_event(has_weight), 10);
  const char* id = "";
  EXPECT_TRUE(succeeds(kaon_generator_weight_label(generator, 1, &id, nullptr)));
  EXPECT_STREQ(id, "same");

  double first = 0, second = 0;
  ASSERT_TRUE(succeeds(kaon_generator_integrate(generator, &first, nullptr)));
  ASSERT_TRUE(succeeds(set("save-grid", "")));
  ASSERT_TRUE(succeeds(set("grid", folder.path("grid.json"))));
  ASSERT_TRUE(succeeds(set("seed", "12345678901")));
  ASSERT_TRUE(succeeds(kaon_generator_integrate(generator, &second, nullptr)));
  EXPECT_EQ(first, second);
  ASSERT_TRUE(succeeds(set("sqrt-s", "300")));
  for (int call = 0; call < 2; ++call) EXPECT_EQ(kaon_generator_integrate(generator, nullptr, nullptr), KAON_BAD_INPUT);
}

TEST_F(BindingsCGenerator, RefusesMistakes) {
  EXPECT_TRUE(is_refused(kaon_generator_integrate(generator, nullptr, nullptr), "the option process"));
  EXPECT_TRUE(is_refused(set("energy", "1"), "the choices are process, script"));
  EXPECT_TRUE(is_refused(set("sqrt-s", "-1"), "positive number"));
  EXPECT_TRUE(is_refused(set("events", "1.5"), "whole number"));
  EXPECT_TRUE(is_refused(kaon_generator_next_event(generator, nullptr), "null pointer"));
  EXPECT_TRUE(is_refused(kaon_generator_write_events(generator, "x.csv"), ".lhe"));
  if (ranks.size() > 1) {
    EXPECT_TRUE(is_refused(set("seed", std::to_string(ranks.rank())), "the same option"));
  }
  const std::string card = folder.write("run_card.dat", "125 = ebeam1\n125 = ebeam2\n");
  ASSERT_TRUE(succeeds(set("process", "e+ e- > z h")));
  ASSERT_TRUE(succeeds(set("run-card", card)));
  EXPECT_EQ(kaon_generator_write_events(generator, card.c_str()), KAON_BAD_INPUT);
  EXPECT_EQ(folder.read("run_card.dat"), "125 = ebeam1\n125 = ebeam2\n");
}

}  // namespace
}  // namespace kaon::detail
