plu_test(plan plan.c samples.c)
