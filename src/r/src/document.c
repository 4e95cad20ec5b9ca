/* A model or a result as a string of JSON that is written on demand. R saves it as plain text, so
 * it survives saveRDS and the way back from a forked worker, and a job never pays for it. */
#include <string.h>

#include "glue.h"

#include <R_ext/Altrep.h>

/* The first datum is the owner. The second is the text, once it is written. */
static R_altrep_class_t document_class;

static SEXP written(SEXP self)
{
    if (Rf_isNull(R_altrep_data2(self))) {
        SEXP owner = R_altrep_data1(self);
        SEXP text = PROTECT(owner_new(TEXT));
        if (owner_kind(owner) == MODEL) {
            CHECK(calibval_model_format(handle_of(owner, MODEL), owner_slot(text), &error));
        } else {
            CHECK(calibval_result_format(handle_of(owner, RESULT), "json", NULL, owner_slot(text),
                                         &error));
        }
        R_set_altrep_data2(self, take_text(text));
        UNPROTECT(1);
    }
    return R_altrep_data2(self);
}

static R_xlen_t length_of(SEXP self)
{
    (void)self;
    return 1;
}

static SEXP element(SEXP self, R_xlen_t i)
{
    return STRING_ELT(written(self), i);
}

static void set_element(SEXP self, R_xlen_t i, SEXP value)
{
    SET_STRING_ELT(written(self), i, value);
    R_set_altrep_data1(self, R_NilValue);
}

static void *elements(SEXP self, Rboolean writeable)
{
    (void)writeable;
    return (void *)STRING_PTR_RO(written(self));
}

void document_register(DllInfo *library)
{
    document_class = R_make_altstring_class("document", "calibval", library);
    R_set_altrep_Length_method(document_class, length_of);
    R_set_altvec_Dataptr_method(document_class, elements);
    R_set_altstring_Elt_method(document_class, element);
    R_set_altstring_Set_elt_method(document_class, set_element);
}

SEXP document_new(SEXP owner)
{
    return *(void **)owner_slot(owner) ? R_new_altrep(document_class, owner, R_NilValue)
                                       : R_NilValue;
}

SEXP document_owner(SEXP document, handle_kind kind)
{
    if (Rf_isNull(document)) {
        return R_NilValue;
    }
    if (R_altrep_inherits(document, document_class) && !Rf_isNull(R_altrep_data1(document))) {
        return R_altrep_data1(document);
    }
    const char *json = text_of(document);
    int64_t length = (int64_t)strlen(json);
    SEXP owner = PROTECT(owner_new(kind));
    CHECK(kind == MODEL ? calibval_model_parse(json, length, owner_slot(owner), &error)
                        : calibval_result_parse(json, length, owner_slot(owner), &error));
    UNPROTECT(1);
    return owner;
}

SEXP text_save(SEXP text, SEXP path)
{
    const char *bytes = text_of(text);
    CHECK(calibval_text_save(bytes, bytes ? (int64_t)strlen(bytes) : 0, path_of(path), &error));
    return R_NilValue;
}
