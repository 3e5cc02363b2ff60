#include <numbers>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Forces/lennard_jones_term.hpp>

#include "support/support.hpp"

using namespace lanewise;
namespace utf = boost::unit_test;

BOOST_AUTO_TEST_CASE(the_force_is_the_slope_of_the_energy_in_every_form, *utf::tolerance(1e-7)) {
  for (const CutoffForm form : {CutoffForm::truncated, CutoffForm::shifted, CutoffForm::force_shifted}) {
    const auto term = LennardJonesTerm<double>::of({3.4, 0.24}, 8.5, form);
    for (const double r : {3.1, 4.0, 7.0}) {
      constexpr double h = 1e-5;
      BOOST_TEST(term(r * r).force_over_distance * r ==
                 (term((r - h) * (r - h)).energy - term((r + h) * (r + h)).energy) / (2 * h));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_forms_end_as_their_names_say) {
  const auto at_cutoff = [](CutoffForm form) { return LennardJonesTerm<double>::of({1, 1}, 2, form)(4); };
  BOOST_TEST(at_cutoff(CutoffForm::truncated).energy == -63.0 / 1024);
  BOOST_TEST(at_cutoff(CutoffForm::shifted).energy == 0);
  BOOST_TEST(at_cutoff(CutoffForm::shifted).force_over_distance ==
             at_cutoff(CutoffForm::truncated).force_over_distance);
  BOOST_TEST(at_cutoff(CutoffForm::force_shifted).energy == 0);
  BOOST_TEST(at_cutoff(CutoffForm::force_shifted).force_over_distance == 0);
}

BOOST_AUTO_TEST_CASE(mixing_rules_and_overrides) {
  LennardJones potential{.species = {{1, 4}, {4, 9}, {2, 2}}, .cutoff = 5, .pairs = {{2, 0, {7, 8}}}};
  BOOST_TEST((potential.between(0, 1).sigma == 2.5 && potential.between(1, 0).epsilon == 6));
  BOOST_TEST((potential.between(0, 2).sigma == 7 && potential.between(2, 0).epsilon == 8));
  potential.mixing = MixingRule::geometric;
  BOOST_TEST(potential.between(0, 1).sigma == 2);
  potential.pairs.push_back({0, 2, {}});
  test::check_throws<InvalidInput>([&] { potential.validate(); }, "species 0 and 2 is given twice");
  potential.species[1].sigma = 0;
  test::check_throws<InvalidInput>([&] { potential.validate(); }, "sigma of species 1");
}

BOOST_AUTO_TEST_CASE(the_tail_correction_is_the_integral_beyond_the_cutoff, *utf::tolerance(1e-6)) {
  const LennardJones potential{.species = {{1, 1}, {1.3, 0.5}}, .cutoff = 3, .form = CutoffForm::truncated};
  const std::vector<int> types{0, 0, 0, 1, 1};
  const auto table = term_table<double>(potential);
  TailCorrection integral;
  constexpr int slices = 20'000;  // of 1 / r
  for (int slice = 0; slice < slices; ++slice) {
    const double r = potential.cutoff * slices / (slice + 0.5);
    const double shell = 4 * std::numbers::pi * r * r * r * r / (potential.cutoff * slices);
    for (const int a : types) {
      for (const int b : types) {
        const PairValue<double> value = table[2 * a + b](r * r);
        integral.energy += shell * value.energy / (2 * 504);
        integral.virial += shell * value.force_over_distance * r * r / (2 * 504);
      }
    }
  }
  const TailCorrection tail = tail_correction(potential, types, Cell::orthorhombic({7, 8, 9}));
  BOOST_TEST(tail.energy == integral.energy);
  BOOST_TEST(tail.virial == integral.virial);
  BOOST_TEST(tail_correction(potential, types, Cell{}).energy == 0);
}
