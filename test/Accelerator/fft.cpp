// Fourier transforms against their definition.
#include <complex>
#include <numbers>
#include <random>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Accelerator/fft.hpp>

#include "support/support.hpp"

using namespace lanewise;
using namespace lanewise::test;

using Reals = std::tuple<float, double>;

BOOST_AUTO_TEST_CASE_TEMPLATE(a_transform_and_its_inverse, Real, Reals) {
  const FftSize size{6, 7, 10};
  const int row = padded_row(size);
  const int points = size[0] * size[1] * size[2];
  const auto digits_of = [&](int number, int last) {
    return std::array{number / last / size[1], number / last % size[1], number % last};
  };
  std::mt19937 random{1};
  std::vector<Real> values(std::size_t{1} * size[0] * size[1] * row);
  for (Real& value : values) value = std::uniform_real_distribution<Real>{-1, 1}(random);
  const auto index_of = [&](int point) { return point / size[2] * row + point % size[2]; };

  Stream stream{device()};
  Buffer<Real> data = upload(stream, values);
  const RealFft fft{stream, size, data.view()};
  fft.forward();
  const std::vector<Real> spectrum = download(stream, data);
  double worst = 0;
  for (int wave = 0; wave < std::ssize(values) / 2; ++wave) {
    std::complex<double> sum;
    for (int point = 0; point < points; ++point) {
      double turns = 0;
      for (int axis = 0; axis < 3; ++axis)
        turns += 1.0 * digits_of(wave, row / 2)[axis] * digits_of(point, size[2])[axis] / size[axis];
      sum += double{values[index_of(point)]} * std::polar(1.0, -2 * std::numbers::pi * turns);
    }
    worst = std::max(worst, std::abs(sum - std::complex<double>{spectrum[2 * wave], spectrum[2 * wave + 1]}));
  }
  fft.backward();
  const std::vector<Real> back = download(stream, data);
  for (int point = 0; point < points; ++point)
    worst = std::max<double>(worst, std::abs(back[index_of(point)] / points - values[index_of(point)]));
  BOOST_TEST(worst < 2000 * std::numeric_limits<Real>::epsilon());
  check_throws<InvalidInput>([&] { RealFft(stream, size, data.view().first(points)); }, "padded rows");
}
