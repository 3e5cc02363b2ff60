#include <complex>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Forces/molecular/mesh.hpp>

namespace lanewise::detail {
namespace {

template <int Order>
std::vector<double> spline_moduli(const FftSize& mesh) {
  const auto spline = Spline<double, Order>::at(0);
  std::vector<double> moduli;
  for (const int size : mesh) {
    for (int wave = 0; wave < size; ++wave) {
      std::complex<double> sum;
      for (int i = 0; i < Order; ++i) sum += std::polar(spline.weights[i], 2 * std::numbers::pi * wave * i / size);
      // An odd order cannot represent the shortest wave, which then gets no weight.
      moduli.push_back(Order % 2 == 1 && 2 * wave == size ? HUGE_VAL : std::norm(sum));
    }
  }
  return moduli;
}

std::size_t reals_in(const FftSize& mesh) { return std::size_t{1} * mesh[0] * mesh[1] * padded_row(mesh); }

}  // namespace

template <class Real>
Mesh<Real>::Mesh(Stream stream, const MolecularAtoms& atoms, const EwaldSettings& settings, const Cell& cell)
    : stream_{std::move(stream)},
      frame_{stream_, 1},
      moduli_{upload(stream_, settings.order == EwaldSettings::usual_order
                                  ? spline_moduli<EwaldSettings::usual_order>(settings.mesh)
                                  : spline_moduli<EwaldSettings::high_order>(settings.mesh))},
      influence_{stream_, reals_in(settings.mesh) / 2},
      charges_{stream_, reals_in(settings.mesh)},
      values_{stream_, reals_in(settings.mesh)},
      fft_{stream_, settings.mesh, values_.view()},
      job_{atoms,
           settings.order,
           settings.splitting,
           {settings.mesh[0], settings.mesh[1], settings.mesh[2]},
           padded_row(settings.mesh),
           frame_.data(),
           moduli_.data(),
           influence_.data(),
           charges_.data(),
           values_.data()} {
  zero(stream_, charges_);
  zero(stream_, values_);
  set_cell(cell);
}

template <class Real>
template <class Visitor>
void Mesh<Real>::with_kernels(Visitor visitor) {
  dispatch(stream_.device().platform, [&]<Platform P>() { visitor(MeshKernels<P, Real>{}); });
}

template <class Real>
void Mesh<Real>::set_cell(const Cell& cell) {
  const Mat3<Real> rows = reciprocal_vectors(cell).as<Real>();
  const MeshFrame<Real> frame{{rows.z, rows.y, rows.x}, cell.volume()};
  lanewise::copy(stream_, std::span{&frame, 1}, frame_);
  with_kernels([&](auto kernels) { kernels.tabulate_influence(stream_, job_); });
  stream_.synchronize();
}

template <class Real>
void Mesh<Real>::add_terms(TotalSums* sums) {
  with_kernels([&](auto kernels) {
    kernels.spread(stream_, job_);
    fft_.forward();
    kernels.convolve(stream_, job_, sums);
    fft_.backward();
    kernels.gather(stream_, job_);
  });
}

template class Mesh<float>;
template class Mesh<double>;

}  // namespace lanewise::detail
