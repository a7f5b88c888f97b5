/* report.c: see report.h. */
#include "report.h"
#include "../base/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Titles and paths may hold any bytes, and JSON takes only UTF-8. */
static void print_json_string(FILE *to, const char *text) {
    (void)fputc('"', to);
    for (int length = 0; *text; text += length > 0 ? length : 1) {
        length = plu_utf8_length(text);
        if (*text == '"' || *text == '\\') (void)fputc('\\', to);
        if (length > 0 && (unsigned char)*text >= ' ')
            (void)fwrite(text, 1, (size_t)length, to);
        else
            (void)fprintf(to, "\\u%04x", length > 0 ? *text : 0xFFFD);
    }
    (void)fputc('"', to);
}

/* Control characters would steer a terminal. */
static void print_plain_text(FILE *to, const char *text) {
    for (; *text; text++) (void)fputc((unsigned char)*text < ' ' ? '?' : *text, to);
}

static void print_number(FILE *to, double value, bool json) {
    char text[32] = "null";
    if (value == floor(value) && fabs(value) < (json ? 1e16 : 1e10))
        (void)snprintf(text, sizeof text, "%.0f", value);
    else if (!json)
        (void)snprintf(text, sizeof text, "%.4g", value);
    else
        for (int digits = 15; isfinite(value) && digits <= 17 && strtod(text, NULL) != value; digits++)
            (void)snprintf(text, sizeof text, "%.*g", digits, value);
    (void)fputs(text, to);
}

static void print_key(cli_report *report, const char *key) {
    if (report->job->json)
        (void)fprintf(report->to, "%s\"%s\": ", report->first ? "" : ", ", key);
    else if (report->in_group)
        (void)fprintf(report->to, "%s%s ", report->first ? "" : ", ", key);
    else
        (void)fprintf(report->to, "%s%-22s ", report->first ? "" : "\n", key);
    report->first = false;
}

void cli_put_text(cli_report *report, const char *key, const char *text) {
    if (!report->to || (!report->job->json && !*text)) return;
    print_key(report, key);
    (report->job->json ? print_json_string : print_plain_text)(report->to, text);
}

void cli_put_number(cli_report *report, const char *key, double value) {
    if (!report->to || (!report->job->json && isnan(value))) return;
    print_key(report, key);
    print_number(report->to, value, report->job->json);
}

void cli_begin_group(cli_report *report, const char *key) {
    if (!report->to) return;
    print_key(report, key);
    if (report->job->json) (void)fputc('{', report->to);
    report->first = report->in_group = true;
}

void cli_end_group(cli_report *report) {
    if (report->to && report->job->json) (void)fputc('}', report->to);
    report->first = report->in_group = false;
}

static bool is_listed(const char *key, const char *const *list) {
    while (*list && strcmp(*list, key) != 0) list++;
    return *list != NULL;
}

void cli_put_results(cli_report *report, const cli_results *results) {
    static const char *const always[] = {"n", "nnz", "factor_nnz", "flops", "device", "backward_error", NULL};
    static const char *const unless_zero[] = {"device_bytes",
                                              "replaced_pivots",
                                              "refinement_steps",
                                              "gmres_steps",
                                              "refactorizations",
                                              "rank_deficiency",
                                              NULL};
    for (const cli_result *item = results->item; item < results->item + results->count; item++) {
        bool main_one = is_listed(item->key, always) || (item->value != 0 && is_listed(item->key, unless_zero));
        if (!report->job->json && !main_one) continue;
        if (item->is_text)
            cli_put_text(report, item->key, item->text);
        else
            cli_put_number(report, item->key, item->value);
    }
}

static bool writes_standard_output(const cli_job *job) {
    for (int k = 0; k < job->count; k++) {
        const cli_argument *given = &job->arguments[k];
        bool is_output = given->flag && (!strcmp(given->flag->name, "output") || !strcmp(given->flag->name, "plot"));
        if (is_output && (!strcmp(given->text, "-") || !strcmp(given->text, "/dev/stdout"))) return true;
    }
    return false;
}

cli_report cli_report_begin(cli_job *job, const char *name, plu_status status) {
    cli_report report = {job, status, .first = true};
    if (job->team->rank == 0) report.to = writes_standard_output(job) ? stderr : stdout;
    if (report.to && job->json) (void)fputc('{', report.to);
    if (name) cli_put_text(&report, "name", name);
    cli_put_text(&report, "status", plu_status_name(status));
    if (job->json && status != PLU_OK) cli_put_text(&report, "message", job->message);
    return report;
}

static void explain(cli_job *job, plu_status status) {
    if (status != PLU_OK) cli_warn(job, "%s%s", status == PLU_NEAR_SINGULAR ? "warning: " : "", job->message);
    job->reported = true;
}

void cli_report_end(cli_report *report) {
    if (report->to) {
        (void)fputs(report->job->json ? "}\n" : "\n", report->to);
        (void)fflush(report->to);
    }
    explain(report->job, report->status);
}

void cli_report_failure(cli_job *job, const char *name, plu_status status) {
    if (job->json) {
        cli_report report = cli_report_begin(job, name, status);
        cli_report_end(&report);
    } else {
        explain(job, status);
    }
}
