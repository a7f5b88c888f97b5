plu_test(plan plan.c samples.c)
plu_test(matching matching.c samples.c)
plu_test(postpone postpone.c samples.c)
plu_test(pivot_search pivot_search.c samples.c)
