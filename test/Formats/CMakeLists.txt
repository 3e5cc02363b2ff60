find_package(ZLIB REQUIRED)

lanewise_add_test(formats
  SOURCES extended_xyz.cpp gro_reader.cpp lammps_reader.cpp pdb_reader.cpp structure.cpp xyz_reader.cpp
  LIBRARIES lanewise::formats ZLIB::ZLIB
  PLATFORMS cpu)
lanewise_add_test(molecule_formats
  SOURCES amber_restart.cpp checkpoint.cpp dcd.cpp prmtop.cpp
  LIBRARIES lanewise::formats ZLIB::ZLIB netCDF::netcdf
  PLATFORMS cpu)
