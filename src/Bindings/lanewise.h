/// @file
/// The C interface (C99): streams, device memory and neighbour lists.
///
/// A zeroed struct holds the defaults. A pointer may be null only where that is said, or where its count is 0.
/// One thread at a time may use a stream and its lists.
#ifndef LANEWISE_H
#define LANEWISE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

/// How a call ended.
typedef enum lanewise_status {
  LANEWISE_OK,
  LANEWISE_INVALID_INPUT,
  LANEWISE_OUT_OF_MEMORY,  ///< on the device or the host; the device stays usable
  LANEWISE_OVERFLOW,       ///< an enqueued list outgrew its arrays. They have grown: enqueue or capture again.
  LANEWISE_ERROR           ///< anything else, such as a missing GPU
} lanewise_status;

/// The message of this thread's latest failure, valid until its next one. Empty if there has been none.
const char* lanewise_last_error(void);

/// Where work runs.
enum lanewise_platform {
  LANEWISE_PLATFORM_AUTO,  ///< a GPU platform that has a device, or else the CPU
  LANEWISE_PLATFORM_CPU,   ///< device memory is host memory here
  LANEWISE_PLATFORM_CUDA,
  LANEWISE_PLATFORM_HIP
};

/// A queue of work on one device.
typedef struct lanewise_stream lanewise_stream;

/// Where a stream runs.
typedef struct lanewise_stream_info {
  int platform;      ///< a lanewise_platform, never the automatic one
  int device;        ///< among the devices of the platform
  const char* name;  ///< of the device; valid as long as the stream
  void* native;      ///< the `cudaStream_t` or `hipStream_t`; null on the CPU
} lanewise_stream_info;

/// Makes a stream on a device, counted from 0, of a lanewise_platform. `*stream` is null after a failure.
lanewise_status lanewise_stream_create(int platform, int device, lanewise_stream** stream);

/// The same on the caller's `cudaStream_t` or `hipStream_t`, which must outlive the stream and its lists.
/// A null `native` is the default stream. The platform must be CUDA or HIP.
lanewise_status lanewise_stream_wrap(int platform, int device, void* native, lanewise_stream** stream);

/// Also frees what is left of the memory that lanewise_allocate() gave out on it. Null is allowed.
lanewise_status lanewise_stream_destroy(lanewise_stream* stream);

/// Says where a stream runs.
lanewise_status lanewise_stream_describe(const lanewise_stream* stream, lanewise_stream_info* info);

/// Waits for all queued work.
lanewise_status lanewise_stream_synchronize(lanewise_stream* stream);

/// Allocates device memory. `*memory` is null for 0 bytes and after a failure.
lanewise_status lanewise_allocate(lanewise_stream* stream, int64_t bytes, void** memory);

/// Frees what lanewise_allocate() gave out on this stream, and refuses other addresses. A null `memory` is allowed.
lanewise_status lanewise_free(lanewise_stream* stream, void* memory);

/// Copies between any two places in host or device memory, after the queued work, and waits.
lanewise_status lanewise_copy(lanewise_stream* stream, void* to, const void* from, int64_t bytes);

/// The type of positions, vectors and distances.
enum lanewise_precision { LANEWISE_FLOAT64, LANEWISE_FLOAT32 };

/// How the entries are stored.
enum lanewise_layout {
  LANEWISE_LAYOUT_ROWS,    ///< compressed rows: `offsets` and `neighbors`
  LANEWISE_LAYOUT_PAIRS,   ///< the same with `centers`
  LANEWISE_LAYOUT_MATRIX,  ///< rows padded to one length
  LANEWISE_LAYOUT_COMPACT  ///< a matrix with one word for each pair and its shift
};

/// The order within a row. Each is the same from run to run on one device; the sorted ones on every device.
enum lanewise_order {
  LANEWISE_ORDER_AS_FOUND,
  LANEWISE_ORDER_BY_INDEX,    ///< by j, then by the shift's x, y and z
  LANEWISE_ORDER_BY_DISTANCE  ///< and where distances tie, by index
};

/// Three lattice vectors of any shape and handedness. The vector of an open axis has no effect and may be zero.
typedef struct lanewise_cell {
  double vectors[3][3];  ///< a vector in each row
  bool periodic[3];
} lanewise_cell;

/// What a list holds. The arrays are in host memory, and are copied; each is null if its count is 0.
typedef struct lanewise_neighbor_options {
  double cutoff;  ///< leave it 0 with `type_cutoffs`
  double skin;    ///< pairs up to cutoff + skin are listed, and an update searches only when it has to
  int precision;  ///< a lanewise_precision
  int layout;     ///< a lanewise_layout
  int order;      ///< a lanewise_order
  int nearest;    ///< if positive, a row has at most this many entries: the first in the order by distance
  bool half;      ///< only i < j, and i = j where the first nonzero component of the shift is positive
  bool no_shifts;
  bool vectors;
  bool distances;
  int type_count;
  const double* type_cutoffs;  ///< `type_count` rows, by the type of i, of `type_count` cutoffs
  int64_t exclusion_count;
  const int* exclusions;  ///< two atoms for each pair left out under every shift; with queries, the query first
} lanewise_neighbor_options;

/// Atoms in device memory. Give the positions of the list's precision, and leave the others null.
typedef struct lanewise_atoms {
  int64_t count;
  const double* positions;  ///< x, y and z of each atom
  const float* positions_f32;
  const int* offsets;  ///< for a batch, where each system starts, from 0, and where the last one ends; else null
  const int* types;    ///< with `type_cutoffs`; else null
} lanewise_atoms;

/// What to search, with either `cell` or `device_cells`. In a batch, atoms are numbered through all systems.
typedef struct lanewise_neighbor_input {
  lanewise_atoms atoms;
  const lanewise_cell* cell;          ///< one system's cell, in host memory
  const lanewise_cell* device_cells;  ///< a cell for each system, which a graph reads anew on every replay
  int systems;                        ///< the number of `device_cells`
  const lanewise_atoms* queries;      ///< unless null, row i lists the atoms around query i
} lanewise_neighbor_input;

/// A list's arrays in device memory, valid until its next update. Those that it does not hold are null.
/// Row i has `counts[i]` entries, from `offsets[i]` on, or from `i * stride` in a matrix.
typedef struct lanewise_neighbor_view {
  int rows;
  int stride;       ///< the columns of a matrix, whose padding is -1 in `neighbors`; 0 in the other layouts
  int64_t entries;  ///< in each array: the pairs, or rows x stride. From an enqueue, the capacity.
  const int* counts;
  const int64_t* offsets;  ///< rows + 1 of them; null for a matrix
  const int* centers;      ///< each entry's i, in the layout of pairs
  const int* neighbors;    ///< each entry's j, or its word in the compact layout
  const int* shifts;       ///< three for each entry: S, in cell vectors
  const double* vectors;   ///< three for each entry: r_j - r_i + S . cell
  const double* distances;
  const float* vectors_f32;
  const float* distances_f32;
  int compact_bits;  ///< for lanewise_decode_compact(); 0 in the other layouts
} lanewise_neighbor_view;

/// The pairs (i, j, S) with |r_j - r_i + S . cell| < cutoff, except for i = j with S = 0. It owns its arrays.
typedef struct lanewise_neighbor_list lanewise_neighbor_list;

/// Makes an empty list, which may outlive `stream`. `*list` is null after a failure.
lanewise_status lanewise_neighbors_create(lanewise_stream* stream, const lanewise_neighbor_options* options,
                                          lanewise_neighbor_list** list);

/// Frees a list and its arrays. Null is allowed.
lanewise_status lanewise_neighbors_destroy(lanewise_neighbor_list* list);

/// Brings the list up to date, growing it if need be, and waits for it. `*view` is zeroed after a failure.
lanewise_status lanewise_neighbors_update(lanewise_neighbor_list* list, const lanewise_neighbor_input* input,
                                          lanewise_neighbor_view* view);

/// Queues an update without waiting, so that a graph can capture it. One update beforehand sizes the arrays.
/// Kernels may use the view at once, unless `offsets[rows]` exceeds `entries`, but their results count only if
/// lanewise_neighbors_result() then succeeds.
lanewise_status lanewise_neighbors_enqueue(lanewise_neighbor_list* list, const lanewise_neighbor_input* input,
                                           lanewise_neighbor_view* view);

/// Waits, checks every update since the last check, and hands the list out. Only this call gives LANEWISE_OVERFLOW.
lanewise_status lanewise_neighbors_result(lanewise_neighbor_list* list, lanewise_neighbor_view* view);

/// How many updates had to search, as of the last check.
lanewise_status lanewise_neighbors_searches(const lanewise_neighbor_list* list, int64_t* searches);

/// Splits a word of the compact layout, other than padding, into j and the shift.
lanewise_status lanewise_decode_compact(int compact_bits, int word, int* index, int shift[3]);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}
#endif

#endif
