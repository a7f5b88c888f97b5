# Somebody else's Makefile: make PANELLU_MAKE_INC=PREFIX/share/panellu/make.inc
include $(PANELLU_MAKE_INC)
CFLAGS += $(PANELLU_CFLAGS)
LDLIBS += $(PANELLU_LIBS)

solve: solve.c
