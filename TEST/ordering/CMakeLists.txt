plu_test(ordering ordering.c graphs.c)
plu_test(ordering_naming naming.c graphs.c)
plu_test(ordering_network network.c graphs.c)
plu_test(ordering_thin thin.c graphs.c)
