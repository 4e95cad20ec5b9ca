/* Results and models as R's lists and strings. */
#include <limits.h>
#include <math.h>
#include <stdbool.h>

#include "glue.h"

static SEXP column_of(const calibval_table *table, int32_t column)
{
    int64_t rows = calibval_table_row_count(table);
    const char *const *texts = calibval_table_texts(table, column);
    const double *numbers = calibval_table_numbers(table, column);
    int32_t kind = calibval_table_column_kind(table, column);
    SEXP values = PROTECT(Rf_allocVector(kind == CALIBVAL_COLUMN_TEXT ? STRSXP : REALSXP, rows));
    bool integers = kind == CALIBVAL_COLUMN_INTEGER;
    if (kind == CALIBVAL_COLUMN_TEXT) {
        for (int64_t i = 0; i < rows; i++) {
            SET_STRING_ELT(values, i, element_of(texts[i]));
        }
    } else {
        double *out = REAL(values);
        for (int64_t i = 0; i < rows; i++) {
            out[i] = isnan(numbers[i]) ? NA_REAL : numbers[i];
            integers = integers && !(fabs(numbers[i]) > INT_MAX);
        }
    }
    values = integers ? Rf_coerceVector(values, INTSXP) : values;
    UNPROTECT(1);
    return values;
}

/* A vector with room for names, which `*names` receives. */
static SEXP named_new(SEXPTYPE type, int32_t count, SEXP *names)
{
    SEXP vector = PROTECT(Rf_allocVector(type, count));
    Rf_setAttrib(vector, R_NamesSymbol, PROTECT(Rf_allocVector(STRSXP, count)));
    *names = Rf_getAttrib(vector, R_NamesSymbol);
    UNPROTECT(2);
    return vector;
}

static SEXP frame_of(const calibval_table *table)
{
    SEXP names;
    SEXP frame = PROTECT(named_new(VECSXP, calibval_table_column_count(table), &names));
    for (int32_t j = 0; j < Rf_length(frame); j++) {
        SET_VECTOR_ELT(frame, j, column_of(table, j));
        SET_STRING_ELT(names, j, element_of(calibval_table_column_name(table, j)));
    }
    SEXP row_names = PROTECT(Rf_allocVector(INTSXP, 2));
    INTEGER(row_names)[0] = NA_INTEGER;
    INTEGER(row_names)[1] = -(int)calibval_table_row_count(table);
    Rf_setAttrib(frame, R_RowNamesSymbol, row_names);
    Rf_setAttrib(frame, R_ClassSymbol, PROTECT(Rf_mkString("data.frame")));
    UNPROTECT(3);
    return frame;
}

static SEXP texts_from(const calibval_result *result, int32_t count,
                       const char *(*text)(const calibval_result *, int32_t))
{
    SEXP texts = PROTECT(Rf_allocVector(STRSXP, count));
    for (int32_t i = 0; i < count; i++) {
        SET_STRING_ELT(texts, i, element_of(text(result, i)));
    }
    UNPROTECT(1);
    return texts;
}

/* The tables, and after them the notes, the options and the names of the plots. */
SEXP result_contents(SEXP document)
{
    const calibval_result *result = handle_of(PROTECT(document_owner(document, RESULT)), RESULT);
    int32_t tables = calibval_result_table_count(result);
    int32_t options = calibval_result_option_count(result);
    SEXP names;
    SEXP list = PROTECT(named_new(VECSXP, tables + 3, &names));
    for (int32_t i = 0; i < tables; i++) {
        const calibval_table *table = calibval_result_table(result, i);
        SET_VECTOR_ELT(list, i, frame_of(table));
        SET_STRING_ELT(names, i, element_of(calibval_table_name(table)));
    }
    SET_STRING_ELT(names, tables, element_of("notes"));
    SET_VECTOR_ELT(list, tables,
                   texts_from(result, calibval_result_note_count(result), calibval_result_note));
    SET_STRING_ELT(names, tables + 1, element_of("options"));
    SET_VECTOR_ELT(list, tables + 1, texts_from(result, options, calibval_result_option_value));
    Rf_setAttrib(VECTOR_ELT(list, tables + 1), R_NamesSymbol,
                 PROTECT(texts_from(result, options, calibval_result_option_name)));
    SET_STRING_ELT(names, tables + 2, element_of("plots"));
    SET_VECTOR_ELT(
        list, tables + 2,
        texts_from(result, calibval_result_plot_count(result), calibval_result_plot_name));
    UNPROTECT(3);
    return list;
}

SEXP result_format(SEXP document, SEXP format, SEXP table)
{
    const calibval_result *result = handle_of(PROTECT(document_owner(document, RESULT)), RESULT);
    SEXP owner = PROTECT(owner_new(TEXT));
    CHECK(
        calibval_result_format(result, text_of(format), text_of(table), owner_slot(owner), &error));
    SEXP text = take_text(owner);
    UNPROTECT(2);
    return text;
}

SEXP result_plot(SEXP document, SEXP name)
{
    const calibval_result *result = handle_of(PROTECT(document_owner(document, RESULT)), RESULT);
    SEXP owner = PROTECT(owner_new(TEXT));
    CHECK(calibval_result_plot(result, text_of(name), owner_slot(owner), &error));
    SEXP text = take_text(owner);
    UNPROTECT(2);
    return text;
}

SEXP model_contents(SEXP document)
{
    const calibval_model *model = handle_of(PROTECT(document_owner(document, MODEL)), MODEL);
    SEXP list = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"type", "predictors", ""}));
    SET_VECTOR_ELT(list, 0, Rf_mkString(calibval_model_type(model)));
    SET_VECTOR_ELT(list, 1, Rf_allocVector(STRSXP, calibval_model_predictor_count(model)));
    for (int32_t i = 0; i < calibval_model_predictor_count(model); i++) {
        SET_STRING_ELT(VECTOR_ELT(list, 1), i, element_of(calibval_model_predictor_name(model, i)));
    }
    UNPROTECT(2);
    return list;
}

SEXP model_load(SEXP path)
{
    SEXP owner = PROTECT(owner_new(MODEL));
    CHECK(calibval_model_load(path_of(path), owner_slot(owner), &error));
    SEXP document = document_new(owner);
    UNPROTECT(1);
    return document;
}
