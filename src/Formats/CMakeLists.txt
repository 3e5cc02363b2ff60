lanewise_add_library(formats
  amber_netcdf.cpp amber_restart.cpp checkpoint.cpp crystallography.cpp dcd.cpp extended_xyz.cpp fields.cpp
  gro_reader.cpp lammps_reader.cpp line_reader.cpp netcdf_header.cpp pdb_reader.cpp prmtop.cpp prmtop_atoms.cpp
  prmtop_sections.cpp structure.cpp velocity_unit.cpp xyz_comment.cpp xyz_reader.cpp)
target_link_libraries(lanewise_formats
  PUBLIC lanewise::forces
  PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only> ZLIB::ZLIB netCDF::netcdf)
target_include_directories(lanewise_formats SYSTEM PRIVATE ${GEMMI_INCLUDE_DIR})
set_source_files_properties(crystallography.cpp prmtop.cpp PROPERTIES COMPILE_OPTIONS -O1)
