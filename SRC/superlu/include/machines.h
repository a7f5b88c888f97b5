/* machines.h: programs that bring their own sp_ienv_dist include this name. Nothing here depends on the machine. */
