plu_plugin(ipopt SOURCES ma97.c EXPORTS ma97_* LINK PanelLU::panellu)
