lanewise_add_test(neighbors SOURCES cases.cpp random_cells.cpp features.cpp reuse.cpp refusals.cpp clusters.cpp sparse.cpp
                  LIBRARIES lanewise::neighbors lanewise::formats)
lanewise_add_test(visit KERNELS SOURCES visit.cpp LIBRARIES lanewise::neighbors)
