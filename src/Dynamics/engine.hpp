/// @file
/// The step loop, and what it asks of a kind of system.
#pragma once

#include <map>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Accelerator/kept_memory.hpp>
#include <lanewise/Dynamics/integrator.hpp>
#include <lanewise/Dynamics/simulation.hpp>
#include <lanewise/Dynamics/step_control.hpp>

namespace lanewise::detail {

enum class Quantity { positions, velocities, forces };

class Engine {
 public:
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  void advance(std::int64_t steps);

  /// Calls `work` once all that an OutOfMemory cut short has been finished.
  template <class Work>
  auto when_whole(Work work) {
    if (half_restored_) throw Error{"the simulation has no state, as restoring one failed: restore it again"};
    try {
      if (std::exchange(interrupted_, false)) advance_to(control_.step);
      return work();
    } catch (const OutOfMemory&) {
      interrupted_ = true;
      throw;
    }
  }

  [[nodiscard]] const StepControl& control() const { return control_; }

  virtual Observables measure() = 0;
  virtual std::vector<Vec3d> fetch(Quantity quantity) = 0;
  [[nodiscard]] virtual Cell cell() const = 0;
  virtual Minimized minimize(const MinimizeOptions& options, const std::function<bool()>& proceeds) = 0;
  virtual SimulationState save() = 0;
  virtual void restore(const SimulationState& state) = 0;

 protected:
  /// @throws InvalidInput if an option is out of range.
  Engine(Stream stream, const SimulationOptions& options, std::span<const Vec3d> first_positions);

  /// Queues building the list, and may put the atoms in another order.
  virtual void queue_build() = 0;
  /// Queues the search of the last build again, with this much room.
  virtual void queue_larger_search(int needed) = 0;
  virtual void queue_steps(int steps) = 0;
  /// Takes the steps up to `target`, with whatever comes between steps.
  virtual void advance_to(std::int64_t target) { run_to(target); }

  /// Ends at `target`, with a list that is good for the positions there.
  void run_to(std::int64_t target);
  /// Builds the list from the present positions, and makes this the present step.
  void rebuild_at(std::int64_t step);
  /// Queues `work`, which must be the same for one `key` until drop_graphs(). From its second turn on, it is a graph.
  void queue_repeated(int key, const std::function<void()>& work);
  void drop_graphs() { graphs_.clear(); }

  /// The other keys are the lengths of cycles.
  static constexpr int measurement_key = -1;

  void throw_if_unstable() const;
  [[noreturn]] void blow_up(int atom, const std::string& how) const;
  /// The atom with the largest force.
  static int most_strained(const std::vector<Vec3d>& forces);
  /// @throws InvalidInput unless the state has finite values for every atom.
  void check_state(const SimulationState& state) const;
  /// Takes over the state's random numbers, and sets `half_restored_`.
  void begin_restoring(const SimulationState& state);

  [[nodiscard]] Integrator integrator() const;
  [[nodiscard]] Inertia inertia_of(double mass) const;
  [[nodiscard]] std::span<Vec3d> per_atom(Vec3d* array) const { return {array, static_cast<std::size_t>(atoms_)}; }

  template <template <Platform> class Kernels, class Visitor>
  void with(Visitor visitor) {
    dispatch(stream_.device().platform, [&]<Platform P>() { visitor(Kernels<P>{}); });
  }

  Stream stream_;
  SimulationOptions options_;
  int atoms_;
  KeptMemory memory_;
  StepControl* device_control_;
  std::uint64_t origin_;  // see SimulationState
  bool half_restored_ = false;

 private:
  void queue_cycle(int steps);
  void grow_list_if_full();
  void read_control();
  void adapt_cycle();

  StepControl control_{};  // as last read
  StepControl judged_{};   // when the cycle's length was last judged
  int cycle_steps_ = 8;
  bool interrupted_ = false;

  std::map<int, std::unique_ptr<Graph>> graphs_;  // null after the first turn
};

std::unique_ptr<Engine> make_atomic_engine(const Stream& stream, const System& system, const LennardJones& potential,
                                           const SimulationOptions& options);
std::unique_ptr<Engine> make_molecular_engine(const Stream& stream, const Coordinates& start, const ForceField& field,
                                              const SimulationOptions& options);

/// @throws InvalidInput that names the value.
void require_not_negative(double value, const std::string& name);

}  // namespace lanewise::detail
