/* samples.h: small files of every kind, and damaged ones. Each list ends with a NULL text. */
#pragma once

typedef struct {
    const char *name, *text;
    const char *shown;   /* as scratch_show gives it */
    const char *warning; /* a part of it, or NULL if there must be none */
} sample;

typedef struct {
    const char *text;
    int line;
    const char *cause; /* a part of the message */
} damaged_sample;

extern const sample samples[];
extern const sample bare_samples[]; /* without a count, so that a cut at a line's end leaves a valid file */
extern const damaged_sample damaged_samples[];
