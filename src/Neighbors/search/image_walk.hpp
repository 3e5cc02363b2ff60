/// @file
/// The images of an atom in the cube around a query, counted in steps from the lowest with x running fastest.
#pragma once

#include <lanewise/Accelerator/pipes.hpp>
#include <lanewise/Neighbors/search/grid.hpp>

namespace lanewise::detail {

class ImageWalk {
 public:
  struct Image {
    Vec3f place;   ///< as seen from the query
    Vec3f lifted;  ///< how many of each brick vector were added, plus `lift`
    float across;  ///< the square distance without x

    [[nodiscard]] LANEWISE_DEVICE float square() const { return std::fma(place.x, place.x, across); }
  };

  /// The grid is an unbinned one. What is unhoisted() here would otherwise be worked out again for every atom.
  LANEWISE_DEVICE ImageWalk(const GridShape& grid, Vec3f query)
      : brick_{grid.brick},
        inverse_edges_{grid.inverse_width},
        codes_{grid.image_codes.as<unsigned>()},
        query_{query},
        radius_{grid.scan_radius},
        code_of_none_{unhoisted(static_cast<int>(ShiftCode::zero - bits(lift) * (codes_.x + codes_.y + codes_.z)))} {
    LANEWISE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      cells_to_lowest_[axis] = reinterpret<float>(unhoisted(reinterpret<int>(0.5F - radius_ * inverse_edges_[axis])));
  }

  [[nodiscard]] LANEWISE_DEVICE Image lowest(Vec3f atom) const {
    return image(atom, {-0.0F, -0.0F, -0.0F});  // only with this sign does adding zero cost nothing
  }

  [[nodiscard]] LANEWISE_DEVICE Image image(Vec3f atom, Vec3f steps) const {
    const auto cells = [&](Vec3f place, int axis) {
      return (std::fma(-place[axis], inverse_edges_[axis], cells_to_lowest_[axis]) + lift) + steps[axis];
    };
    const auto add = [](float lifted, float vector, float& offset) {
      offset = std::fma(lifted - lift, vector, offset);
    };
    Vec3f place = atom - query_;
    Vec3f lifted{};
    lifted.z = cells(place, 2);
    add(lifted.z, brick_.z.z, place.z);
    add(lifted.z, brick_.z.y, place.y);
    add(lifted.z, brick_.z.x, place.x);
    lifted.y = cells(place, 1);
    add(lifted.y, brick_.y.y, place.y);
    add(lifted.y, brick_.y.x, place.x);
    lifted.x = cells(place, 0);
    add(lifted.x, brick_.x.x, place.x);
    return {place, lifted, std::fma(place.y, place.y, place.z * place.z)};
  }

  /// The biased ShiftCode.
  [[nodiscard]] LANEWISE_DEVICE int code(const Image& image) const {
    return static_cast<int>(dot({bits(image.lifted.x), bits(image.lifted.y), bits(image.lifted.z)}, codes_) +
                            code_of_none_);
  }

  /// Whether the lowest image is the only one.
  [[nodiscard]] LANEWISE_DEVICE bool is_alone(const Image& lowest) const {
    return (lowest.place.x >= radius_ - brick_.x.x) & (lowest.place.y >= radius_ - brick_.y.y) &
           (lowest.place.z >= radius_ - brick_.z.z);
  }

  /// Steps on from `image`, by `layers` along z, past the rows that are out of reach. Returns false after the last.
  LANEWISE_DEVICE bool advance(const Image& image, float layers, Vec3f& steps) const {
    const bool along_x = (image.place.x < radius_ - brick_.x.x) & (image.across < 1);
    const bool along_y = (image.place.y < radius_ - brick_.y.y) & (image.place.z < 1);
    steps = {along_x ? steps.x + 1 : 0, along_x ? steps.y : (along_y ? steps.y + 1 : 0),
             along_x || along_y ? steps.z : steps.z + layers};
    return along_x || along_y || image.place.z < radius_ - layers * brick_.z.z;
  }

 private:
  /// Adding this rounds a float to an integer, which then stands in its low bits.
  static constexpr float lift = 3 << 22;

  LANEWISE_DEVICE static unsigned bits(float value) { return reinterpret<unsigned>(value); }

  Mat3<float> brick_;
  Vec3f inverse_edges_;
  Vec3<unsigned> codes_;
  Vec3f query_;
  float radius_;
  int code_of_none_;
  Vec3f cells_to_lowest_{};  // from the query, and a half to round up
};

}  // namespace lanewise::detail
