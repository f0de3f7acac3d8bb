#include "kaon/events/setup/run_card_keys.hpp"

#include "kaon/core/text/text.hpp"

namespace kaon::detail::events {
namespace {

struct KeyFamily {
  std::string_view names;
  RunCardKey key;
};

using enum RunCardKey::Type;

constexpr RunCardKey lower_cut(std::string_view standard = "0") { return {number, standard, "", "0"}; }
constexpr RunCardKey upper_cut(std::string_view standard = "-1") { return {number, standard, "", "-1"}; }

constexpr KeyFamily families[] = {
    {"nevents", {integer, "10000"}},
    {"iseed", {integer, "0"}},
    {"event_norm", {word, "average"}},
    {"bwcutoff", {number, "15"}},
    {"time_of_flight", {number, "-1"}},
    {"lhe_version", {number, "3"}},
    {"use_syst", {flag, "false"}},
    {"systematics_program", {word, "systematics"}},
    {"systematics_arguments", {word, "['--mur=0.5,1,2', '--muf=0.5,1,2', '--pdf=errorset']"}},
    {"sys_scalefact sys_alpsfact sys_pdf", {word, ""}},

    {"lpp1 lpp2", {integer, "1"}},
    {"ebeam1 ebeam2", {number, "6500"}},
    {"polbeam1 polbeam2", {number, "0"}},
    {"me_frame", {integers, "1, 2"}},
    {"pdlabel pdlabel1 pdlabel2", {word, "nn23lo1"}},
    {"lhaid", {integer, "230000"}},

    {"fixed_ren_scale fixed_fac_scale fixed_fac_scale1 fixed_fac_scale2", {flag, "false"}},
    {"scale dsqrt_q2fact1 dsqrt_q2fact2", {number, "91.188"}},
    {"dynamical_scale_choice", {integer, "-1"}},
    {"scalefact alpsfact d", {number, "1"}},

    {"ickkw", {integer, "0"}},
    {"ktscheme sde_strategy", {integer, "1"}},
    {"asrwgtflavor", {integer, "5"}},
    {"xqcut", lower_cut()},
    {"xmtcentral", {number, "0"}},
    {"auto_ptj_mjj pdfwgt", {flag, "true"}},
    {"chcluster", {flag, "false"}},
    {"ktdurham ptlund", {number, "-1", "", "-1"}},
    {"dparameter", {number, "0.4"}},
    {"pdgs_for_merging_cut", {integers, "21, 1, 2, 3, 4, 5, 6"}},

    {"maxjetflavor", {integer, "4"}},
    {"ptj", lower_cut("20")},
    {"pta ptl", lower_cut("10")},
    {"etaj", upper_cut("5")},
    {"etaa etal", upper_cut("2.5")},
    {"drjj drll draa draj drjl dral", lower_cut("0.4")},
    {"r0gamma", {number, "0.4"}},
    {"ptb misset ptheavy ej eb ea el etajmin etabmin etaamin etalmin drbb drbj drab drbl mmjj mmbb mmaa mmll mmnl "
     "ptllmin xptj xptb xpta xptl ptj1min ptj2min ptj3min ptj4min ptl1min ptl2min ptl3min ptl4min htjmin ihtmin "
     "ht2min ht3min ht4min ptgmin xetamin deltaeta dsqrt_shat",
     lower_cut()},
    {"ptjmax ptbmax ptamax ptlmax missetmax ejmax ebmax eamax elmax etab drjjmax drbbmax drllmax draamax drbjmax "
     "drajmax drjlmax drabmax drblmax dralmax mmjjmax mmbbmax mmaamax mmllmax mmnlmax ptllmax ptj1max ptj2max ptj3max "
     "ptj4max ptl1max ptl2max ptl3max ptl4max htjmax ihtmax ht2max ht3max ht4max dsqrt_shatmax",
     upper_cut()},
    {"xn epsgamma", {number, "1"}},
    {"cut_decays", {flag, "false"}},
    {"isoem", {flag, "true"}},
    {"pt_min_pdg pt_max_pdg e_min_pdg e_max_pdg eta_min_pdg eta_max_pdg mxx_min_pdg", {by_particle, "{}", "", "{}"}},
    {"mxx_only_part_antipart", {by_particle, "{}"}},

    {"nb_proton1 nb_proton2", {number, "1", "ion beams are"}},
    {"nb_neutron1 nb_neutron2", {number, "0", "ion beams are"}},
    {"mass_ion1 mass_ion2", {number, "-1", "ion beams are"}},
    {"cutuse", {number, "0", "passing events that fail some of the ordered jet cuts is"}},
    {"gridrun", {flag, "false", "running inside one of MadEvent's gridpacks is"}},
    {"custom_fcts", {word, "", "Fortran hooks are"}},
    {"bias_module", {word, "none", "biased sampling is"}},
    {"boost_event", {word, "false", "boosting events is"}},

    // These steer MadEvent's own machinery, or matter only beside a setting that is refused.
    {"run_tag python_seed bypass_check keep_log nhel gridpack highestmult clusinfo bias_parameters ievo_eva evaorder "
     "eva_xcut fixed_extra_scale mue_ref_fixed mue_over_ref sys_matchscale sys_scalecorrelation reweight_pdf "
     "fixed_couplings mc_grouped_subproc gseed issgridfile job_strategy hard_survey tmin_for_channel "
     "second_refine_treshold survey_splitting survey_nchannel_per_job refine_evt_by_job allow_overshoot_events "
     "disable_multichannel small_width_treatment hel_recycling hel_filtering hel_splitamp hel_zeroamp global_flag "
     "aloha_flag matrix_flag ptonium etaonium vector_size wrap_size nb_warp vecsize_memmax limhel cudacpp_backend "
     "cudacpp_helinl cudacpp_hrdcod cudacpp_bldall floating_type",
     {word, ""}},
};

}  // namespace

const std::map<std::string, RunCardKey, std::less<>>& run_card_keys() {
  static const auto keys = [] {
    std::map<std::string, RunCardKey, std::less<>> all;
    for (const KeyFamily& family : families) {
      for (const std::string_view name : pieces_of(family.names, ' ')) all.emplace(name, family.key);
    }
    return all;
  }();
  return keys;
}

}  // namespace kaon::detail::events
