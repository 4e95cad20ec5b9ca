/* Datasets and validators, and the lists of what they take. */
#include "glue.h"

SEXP dataset_new(void)
{
    SEXP owner = PROTECT(owner_new(DATASET));
    CHECK(calibval_dataset_create(owner_slot(owner), &error));
    UNPROTECT(1);
    return owner;
}

/* `values` are NULL for an unused column, doubles, text, or codes from 0 into `levels`. R's
 * integer NA is negative and its real NA a NaN, so both are missing values as they stand. */
SEXP dataset_add(SEXP owner, SEXP column, SEXP values, SEXP levels)
{
    calibval_dataset *dataset = handle_of(owner, DATASET);
    const char *name = text_of(column);
    int64_t rows = Rf_xlength(values);
    owner_keep(owner, values);
    if (Rf_isNull(values)) {
        CHECK(calibval_dataset_add_unused(dataset, name, &error));
    } else if (Rf_isString(values)) {
        CHECK(calibval_dataset_add_texts(dataset, name, texts_of(values), rows, &error));
    } else if (!Rf_isNull(levels)) {
        CHECK(calibval_dataset_add_categories(dataset, name, INTEGER_RO(values), rows,
                                              CALIBVAL_BORROW, texts_of(levels), Rf_length(levels),
                                              &error));
    } else if (Rf_inherits(values, "Date")) {
        CHECK(calibval_dataset_add_dates(dataset, name, REAL_RO(values), rows, CALIBVAL_BORROW,
                                         &error));
    } else {
        CHECK(calibval_dataset_add_numbers(dataset, name, REAL_RO(values), rows, CALIBVAL_BORROW,
                                           &error));
    }
    return R_NilValue;
}

SEXP validator_new(void)
{
    SEXP owner = PROTECT(owner_new(VALIDATOR));
    CHECK(calibval_validator_create(owner_slot(owner), &error));
    UNPROTECT(1);
    return owner;
}

/* `value` is a dataset, doubles or text. One string is read as on the command line unless it has
 * the class AsIs. */
SEXP validator_set(SEXP owner, SEXP option, SEXP value)
{
    calibval_validator *validator = handle_of(owner, VALIDATOR);
    const char *name = text_of(option);
    int count = Rf_length(value);
    if (TYPEOF(value) == EXTPTRSXP) {
        owner_keep(owner, value);
        CHECK(calibval_validator_set_dataset(validator, name, handle_of(value, DATASET), &error));
    } else if (Rf_isReal(value)) {
        CHECK(count == 1
                  ? calibval_validator_set_number(validator, name, REAL_ELT(value, 0), &error)
                  : calibval_validator_set_numbers(validator, name, REAL_RO(value), count, &error));
    } else {
        CHECK(count == 1 && !Rf_inherits(value, "AsIs")
                  ? calibval_validator_set_text(validator, name, text_of(value), &error)
                  : calibval_validator_set_texts(validator, name, texts_of(value), count, &error));
    }
    return R_NilValue;
}

SEXP validator_add_part(SEXP owner, SEXP document)
{
    SEXP part = PROTECT(document_owner(document, RESULT));
    CHECK(
        calibval_validator_add_part(handle_of(owner, VALIDATOR), handle_of(part, RESULT), &error));
    UNPROTECT(1);
    return R_NilValue;
}

SEXP validator_uses(SEXP owner, SEXP document, SEXP names)
{
    const calibval_model *model = handle_of(PROTECT(document_owner(document, MODEL)), MODEL);
    const char **texts = texts_of(names);
    SEXP used = PROTECT(Rf_allocVector(LGLSXP, XLENGTH(names)));
    for (R_xlen_t i = 0; i < XLENGTH(names); i++) {
        LOGICAL(used)
        [i] = calibval_validator_uses_column(handle_of(owner, VALIDATOR), model, texts[i]);
    }
    UNPROTECT(2);
    return used;
}

/* A list of columns of the given types. */
static SEXP columns_new(const char **names, const SEXPTYPE *types, int rows)
{
    SEXP list = PROTECT(Rf_mkNamed(VECSXP, names));
    for (int j = 0; j < Rf_length(list); j++) {
        SET_VECTOR_ELT(list, j, Rf_allocVector(types[j], rows));
    }
    UNPROTECT(1);
    return list;
}

SEXP option_list(SEXP command)
{
    static const char *const kinds[] = {"text", "choice", "integer", "number",
                                        "flag", "texts",  "numbers", "dataset"};
    const char *names[] = {"option",  "kind",    "default",       "choices", "help",
                           "minimum", "maximum", "names_columns", "applies", ""};
    const SEXPTYPE types[] = {STRSXP,  STRSXP,  STRSXP, STRSXP, STRSXP,
                              REALSXP, REALSXP, LGLSXP, LGLSXP};
    SEXP list = PROTECT(columns_new(names, types, calibval_option_count()));
    for (int32_t i = 0; i < calibval_option_count(); i++) {
        const char *texts[] = {calibval_option_name(i), kinds[calibval_option_kind(i)],
                               calibval_option_default(i), calibval_option_choices(i),
                               calibval_option_help(i)};
        for (int j = 0; j < 5; j++) {
            SET_STRING_ELT(VECTOR_ELT(list, j), i, element_of(texts[j]));
        }
        REAL(VECTOR_ELT(list, 5))[i] = calibval_option_minimum(i);
        REAL(VECTOR_ELT(list, 6))[i] = calibval_option_maximum(i);
        LOGICAL(VECTOR_ELT(list, 7))[i] = calibval_option_names_columns(i);
        LOGICAL(VECTOR_ELT(list, 8))
        [i] = Rf_isNull(command) || calibval_option_applies(i, text_of(command));
    }
    UNPROTECT(1);
    return list;
}

SEXP measure_list(SEXP type)
{
    const char *names[] = {"measure", "module", "help", "applies", ""};
    const SEXPTYPE types[] = {STRSXP, STRSXP, STRSXP, LGLSXP};
    SEXP list = PROTECT(columns_new(names, types, calibval_measure_count()));
    for (int32_t i = 0; i < calibval_measure_count(); i++) {
        SET_STRING_ELT(VECTOR_ELT(list, 0), i, element_of(calibval_measure_name(i)));
        SET_STRING_ELT(VECTOR_ELT(list, 1), i, element_of(calibval_measure_module(i)));
        SET_STRING_ELT(VECTOR_ELT(list, 2), i, element_of(calibval_measure_help(i)));
        LOGICAL(VECTOR_ELT(list, 3))
        [i] = Rf_isNull(type) || calibval_measure_applies(i, text_of(type));
    }
    UNPROTECT(1);
    return list;
}
