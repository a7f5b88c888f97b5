# Only a header, so Eigen is needed by its users and not by this build.
plu_install_headers(panellu "" panellu_eigen.hpp)
