/// @file
/// What a C program does around a list, written in C. Device memory goes with the stream.
#pragma once

#include <lanewise/Bindings/lanewise.h>

#ifdef __cplusplus
extern "C" {
#endif

/// An entry of a list in any layout and precision. What the list does not hold is zero.
struct client_entry {
  int i, j, shift[3];
  double vector[3], distance;
};

/// Copies positions to the device in a lanewise_precision.
lanewise_status client_upload_atoms(lanewise_stream* stream, const double* positions, int64_t count, int precision,
                                    lanewise_atoms* atoms);

/// Copies bytes to new device memory.
lanewise_status client_upload(lanewise_stream* stream, const void* host, int64_t bytes, void** device);

/// Makes a list with nothing set but the cutoff, and counts its pairs.
lanewise_status client_count_pairs(lanewise_stream* stream, double cutoff, const double* positions, int64_t count,
                                   const lanewise_cell* cell, int64_t* pairs);

/// Reads a list row by row. `entries` needs room for `view->entries`.
lanewise_status client_read_list(lanewise_stream* stream, const lanewise_neighbor_view* view,
                                 struct client_entry* entries, int64_t* count);

#ifdef __cplusplus
}
#endif
