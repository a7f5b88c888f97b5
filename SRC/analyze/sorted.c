/* sorted.c: the sort of long lists, as those of a dense row are. */
#include "analyze/sorted.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* By the leading digit of each item's distance from the least, in place: an item goes to its bucket, and displaces
 * the next to be placed. */
void plu_sort_long_list(int32_t *list, int64_t count) {
    int32_t least = INT32_MAX, greatest = INT32_MIN;
    int64_t next[DIGITS] = {0}, end[DIGITS];
    int shift = 0;
    for (int64_t k = 0; k < count; k++) {
        least = list[k] < least ? list[k] : least;
        greatest = list[k] > greatest ? list[k] : greatest;
    }
    while (((int64_t)greatest - least) >> shift >= DIGITS) shift++;
    for (int64_t k = 0; k < count; k++) next[((int64_t)list[k] - least) >> shift]++;
    for (int64_t digit = 0, sum = 0; digit < DIGITS; digit++) {
        end[digit] = sum + next[digit];
        next[digit] = sum;
        sum = end[digit];
    }
    for (int64_t digit = 0; digit < DIGITS; digit++) {
        for (; next[digit] < end[digit]; next[digit]++) {
            int32_t item = list[next[digit]];
            for (int64_t own; (own = ((int64_t)item - least) >> shift) != digit;) {
                const int32_t displaced = list[next[own]];
                list[next[own]++] = item;
                item = displaced;
            }
            list[next[digit]] = item;
        }
    }
    for (int64_t digit = 0, begin = 0; shift > 0 && digit < DIGITS; begin = end[digit++])
        plu_sort_indices(list + begin, end[digit] - begin);
}
