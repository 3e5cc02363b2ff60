#include <lanewise/Generator/print/dialect.hpp>

namespace lanewise::generator::detail {
namespace {

constexpr Dialect opencl{
    .suffix = ".cl",
    .opening = R"(#define FUNCTION static inline __attribute__((always_inline))
#define BUFFERS global Key* keys, global Value* values, global const int* counts
typedef struct Job Job;
typedef struct Column Column;
typedef struct Step Step;
typedef struct Place Place;
)",
    .has_shuffles = "defined(cl_intel_subgroups) || (defined(cl_khr_subgroup_shuffle) && __OPENCL_C_VERSION__ >= 200)",
    .shuffle_opening = R"(#if defined(cl_intel_subgroups)
#define SHUFFLE_XOR intel_sub_group_shuffle_xor
#else
#define SHUFFLE_XOR sub_group_shuffle_xor
#endif
#if defined(cl_intel_required_subgroup_size)
#define REQUIRE_LANES __attribute__((intel_reqd_sub_group_size(LANES)))
#endif
#define SUB_GROUP_SIZE get_max_sub_group_size()
#define SUB_GROUPS_FIT (SUB_GROUP_SIZE == LANES && get_num_sub_groups() == WARPS)
#define SUB_GROUP_RANK (get_sub_group_id() * LANES + get_sub_group_local_id())
)",
    .function = "FUNCTION",
    .unroll = "_Pragma(\"unroll\")",
    .rolled = "_Pragma(\"unroll 1\")",
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE)",
    .thread = "(uint)get_local_id(0)",
    .block = "(uint)get_group_id(0)",
    .one = "(uint)get_num_groups(2)",
    .span_bits = "(31u - clz(job.span))",
    .vector = "uint$size",
    .make_vector = "(uint$size)",
    .join = "upsample($high, $low)",
    .registers = "Item* x",
    .buffer_parameters = "BUFFERS,",
    .buffer_arguments = "keys, values, counts,",
    .tile_parameter = "local Item* tile,",
    .tile_argument = "tile,",
    .kernels_opening = R"(#if !defined(REQUIRE_LANES)
#define REQUIRE_LANES
#endif
#define KERNEL kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#define PARAMETERS $BUFFERS global uint* status, Job job

)",
    .tile_kernel = R"(KERNEL REQUIRE_LANES void $name(PARAMETERS) {
  local Item tile[SLOTS];
  $call
}

)",
    .merge_kernel = "KERNEL void $name(PARAMETERS) { $call }\n",
};

constexpr Dialect glsl{
    .suffix = ".comp",
    .opening = "#version 450\n#extension GL_EXT_control_flow_attributes : require\n",
    .shuffle_opening = R"(#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#define SHUFFLE_XOR subgroupShuffleXor
#define SUB_GROUP_SIZE gl_SubgroupSize
#define SUB_GROUPS_FIT (SUB_GROUP_SIZE == LANES && gl_NumSubgroups == WARPS)
#define SUB_GROUP_RANK (gl_SubgroupID * LANES + gl_SubgroupInvocationID)
)",
    .memory = R"(layout(local_size_x = THREADS) in;
layout(constant_id = 0) const uint kernel = 0u;
layout(push_constant) uniform Launch { Job launched; };
layout(std430, binding = 0) buffer Keys { Key keys[]; };
layout(std430, binding = 1) buffer Values { Value values[]; };
layout(std430, binding = 2) readonly buffer Counts { int counts[]; };
layout(std430, binding = 3) buffer Status { uint status[]; };
shared Item tile[SLOTS];

)",
    .packed_buffers = R"(layout(std430, binding = 0) buffer KeyPacks { $key_pack key_packs[]; };
layout(std430, binding = 1) buffer ValuePacks { $value_pack value_packs[]; };
)",
    .unroll = "[[unroll]]",
    .rolled = "[[dont_unroll]]",
    .barrier = "barrier()",
    .thread = "gl_LocalInvocationID.x",
    .block = "gl_WorkGroupID.x",
    .one = "gl_NumWorkGroups.z",
    .span_bits = "findMSB(job.span)",
    .vector = "uvec$size",
    .make_vector = "uvec$size",
    .registers = "inout Item x[REGISTERS]",
    .kernels_opening = "void main() {\n  const Job job = launched;\n",
    .tile_kernel = "  if (kernel == $index) {  // $name\n    $call\n  }\n",
    .merge_kernel = "  if (kernel == $index) $call  // $name\n",
    .kernels_closing = "}\n",
};

constexpr Dialect cuda{
    .suffix = ".cu",
    .opening = R"(#define FUNCTION static __device__ __forceinline__
#define BUFFERS Key* keys, Value* values, const int* counts
typedef unsigned int uint;
)",
    .shuffle_opening = R"(#define SHUFFLE_XOR(word, mask) __shfl_xor_sync(~0u, word, mask)
#define SUB_GROUP_SIZE warpSize
#define SUB_GROUPS_FIT (blockDim.x == THREADS)
#define SUB_GROUP_RANK threadIdx.x
)",
    .function = "FUNCTION",
    .unroll = "_Pragma(\"unroll\")",
    .rolled = "_Pragma(\"unroll 1\")",
    .barrier = "__syncthreads()",
    .thread = "threadIdx.x",
    .block = "blockIdx.x",
    .one = "gridDim.z",
    .span_bits = "(31 - __clz(job.span))",
    .vector = "uint$size",
    .make_vector = "make_uint$size",
    .join = "(1ull * $high << 32 | $low)",
    .registers = "Item* x",
    .buffer_parameters = "BUFFERS,",
    .buffer_arguments = "keys, values, counts,",
    .tile_parameter = "Item* tile,",
    .tile_argument = "tile,",
    .kernels_opening = R"(#define KERNEL extern "C" __global__ __launch_bounds__(THREADS)
#define PARAMETERS $BUFFERS uint* status, Job job

)",
    .tile_kernel = R"(KERNEL void $name(PARAMETERS) {
  __shared__ Item tile[SLOTS];
  $call
}

)",
    .merge_kernel = "KERNEL void $name(PARAMETERS) { $call }\n",
};

}  // namespace

const Dialect& dialect_of(Target target) {
  return target == Target::opencl ? opencl : (target == Target::glsl ? glsl : cuda);
}

}  // namespace lanewise::generator::detail
