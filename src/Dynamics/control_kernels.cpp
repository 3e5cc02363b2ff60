#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Dynamics/step_control.hpp>

namespace lanewise::detail {
namespace {

struct Aim {
  StepControl* control;
  std::int64_t target;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t /*index*/) const { control->stop = control->target = target; }
};

struct OpenGates {
  const StepControl* control;
  int* gates;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t place) const {
    gates[place] = control->allows(static_cast<int>(place)) ? 1 : 0;
  }
};

struct EndCycle {
  StepControl* control;
  int steps;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t /*index*/) const {
    StepControl next = *control;
    next.builds += next.rebuild;
    if (next.list.usable()) next.step = smaller(next.step + steps, next.stop);
    next.stop = next.runaway.found() ? next.step : next.target;
    next.rebuild = next.runaway.found() ? 0 : next.stale;
    next.stale = 0;
    *control = next;
  }
};

}  // namespace

template <Platform P>
void ControlKernels<P>::aim(Stream& stream, StepControl* control, std::int64_t target) {
  for_each<P>(stream, 1, Aim{control, target});
}

template <Platform P>
void ControlKernels<P>::open_gates(Stream& stream, const StepControl* control, int* gates) {
  for_each<P>(stream, most_steps_in_cycle, OpenGates{control, gates});
}

template <Platform P>
void ControlKernels<P>::end_cycle(Stream& stream, StepControl* control, int steps) {
  for_each<P>(stream, 1, EndCycle{control, steps});
}

template struct ControlKernels<compiled_platform>;

}  // namespace lanewise::detail
