#include "kaon/events/setup/run_card.hpp"

#include "support/errors.hpp"

namespace kaon::detail {
namespace {

TEST(EventsRunCard, ReadsWhatMadGraphAndPeopleWrite) {
  RunCard card(
      "# 1 = ptl\r\n 3.5D1\t= PTJ ! least = 20\r\n\r\n.true. = fixed_ren_scale\n 20k = nevents\netaj = 2.5\n"
      "'LHAPDF' = pdlabel\n{6: 100, '25': 50.5} = pt_min_pdg\n{'default': False, 6: True} = mxx_only_part_antipart\n"
      "['--mur=0.5,1,2'] = systematics_arguments\n = custom_fcts\n1, 2 = me_frame\n",
      "card");
  card.set("drjj = 1");
  card.require_supported();
  EXPECT_EQ(card.number("ptj"), 35);
  EXPECT_EQ(card.number("ptl"), 10);
  EXPECT_FALSE(card.has("ptl"));
  EXPECT_EQ(card.number("etaj"), 2.5);
  EXPECT_EQ(card.number("drjj"), 1);
  EXPECT_EQ(card.integer("nevents"), 20000);
  EXPECT_TRUE(card.flag("fixed_ren_scale"));
  EXPECT_EQ(card.word("pdlabel"), "lhapdf");
  EXPECT_EQ(card.by_particle("pt_min_pdg"), (std::map<int, double>{{6, 100}, {25, 50.5}}));
  EXPECT_EQ(card.by_particle("mxx_only_part_antipart"), (std::map<int, double>{{0, 0}, {6, 1}}));
  EXPECT_TRUE(card.notices().empty());
}

TEST(EventsRunCard, ALaterLineWinsWithANotice) {
  const RunCard card("20 = ptj\n40 = ptj\n", "card");
  EXPECT_EQ(card.number("ptj"), 40);
  ASSERT_EQ(card.notices().size(), 1);
  EXPECT_NE(card.notices()[0].find("card, line 2"), std::string::npos);
}

TEST(EventsRunCard, RefusesWithTheLineAndTheName) {
  EXPECT_REFUSED(RunCard("1 = iseed\n30 = ptjet\n", "card"), "card, line 2: unknown setting 'ptjet'");
  EXPECT_REFUSED(RunCard("\n3O = ptj\n", "card"), "card, line 2: ptj = '3O'");
  EXPECT_REFUSED(RunCard("0,4 = drjj\n", "card"), "drjj = '0,4'");
  EXPECT_REFUSED(RunCard("2.5 = nevents\n", "card"), "whole number");
  EXPECT_REFUSED(RunCard("maybe = use_syst\n", "card"), "True or False");
  EXPECT_REFUSED(RunCard("{6} = pt_min_pdg\n", "card"), "pt_min_pdg");
  EXPECT_REFUSED(RunCard("Block mass\n", "card"), "line 1: expected 'value = name'");
  EXPECT_REFUSED(RunCard("# nothing\n", "card"), "no settings");
  for (const std::string key : {"cutuse", "gridrun", "bias_module", "boost_event", "custom_fcts", "nb_neutron2"}) {
    EXPECT_REFUSED(RunCard("1 = " + key, "card").require_supported(), "card, line 1: " + key);
  }
}

}  // namespace
}  // namespace kaon::detail
