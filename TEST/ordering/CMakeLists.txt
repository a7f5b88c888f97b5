plu_test(ordering ordering.c graphs.c)
