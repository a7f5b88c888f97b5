plu_plugin(ipopt SOURCES ma97.c EXPORTS ma97_* LINK PanelLU::panellu)
# Ipopt unloads the library when it is done, which would take OpenMP's code away from under its idle threads.
target_link_options(panellu_ipopt PRIVATE LINKER:-z,nodelete)
