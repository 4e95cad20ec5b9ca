/* Ownership of the library's handles, errors, and text in both directions. */
#include "glue.h"

/* An external pointer to this, which lives in a raw vector that the pointer's tag holds. */
typedef struct box {
    void *handle;
    handle_kind kind;
} box;

static void empty(SEXP owner)
{
    box *self = R_ExternalPtrAddr(owner);
    if (!self) {
        return;
    }
    switch (self->kind) {
    case DATASET:
        calibval_dataset_free(self->handle);
        break;
    case VALIDATOR:
        calibval_validator_free(self->handle);
        break;
    case MODEL:
        calibval_model_free(self->handle);
        break;
    case RESULT:
        calibval_result_free(self->handle);
        break;
    case MONITOR:
        calibval_monitor_free(self->handle);
        break;
    case TEXT:
        calibval_text_free(self->handle);
        break;
    }
    R_ClearExternalPtr(owner);
    R_SetExternalPtrProtected(owner, R_NilValue);
}

SEXP free_handle(SEXP owner)
{
    empty(owner);
    return R_NilValue;
}

SEXP owner_new(handle_kind kind)
{
    SEXP memory = PROTECT(Rf_allocVector(RAWSXP, sizeof(box)));
    *(box *)RAW(memory) = (box){NULL, kind};
    SEXP owner = PROTECT(R_MakeExternalPtr(RAW(memory), memory, R_NilValue));
    R_RegisterCFinalizer(owner, empty);
    UNPROTECT(2);
    return owner;
}

void *owner_slot(SEXP owner)
{
    return &((box *)R_ExternalPtrAddr(owner))->handle;
}

handle_kind owner_kind(SEXP owner)
{
    return ((box *)R_ExternalPtrAddr(owner))->kind;
}

void owner_keep(SEXP owner, SEXP value)
{
    R_SetExternalPtrProtected(owner, Rf_cons(value, R_ExternalPtrProtected(owner)));
}

void *handle_of(SEXP owner, handle_kind kind)
{
    if (Rf_isNull(owner)) {
        return NULL;
    }
    const box *self = TYPEOF(owner) == EXTPTRSXP ? R_ExternalPtrAddr(owner) : NULL;
    if (!self || self->kind != kind) {
        Rf_error(kind == MONITOR ? "this is no live monitor; to keep one between sessions, use "
                                   "write_json() and read_monitor()"
                                 : "this is not the kind of object that calibval expects here");
    }
    return self->handle;
}

void check(calibval_status status, const calibval_error *error)
{
    if (status == CALIBVAL_OK) {
        return;
    }
    SEXP message = PROTECT(Rf_ScalarString(element_of(error->message)));
    SEXP name = PROTECT(Rf_mkString(calibval_status_name(status)));
    SEXP call = PROTECT(Rf_lang3(Rf_install("raise"), message, name));
    SEXP package = PROTECT(Rf_mkString("calibval"));
    Rf_eval(call, PROTECT(R_FindNamespace(package)));
    UNPROTECT(5);
}

static SEXP only_string(SEXP string)
{
    if (!Rf_isString(string) || XLENGTH(string) != 1 || STRING_ELT(string, 0) == NA_STRING) {
        Rf_error("a name or a path must be one string");
    }
    return STRING_ELT(string, 0);
}

const char *text_of(SEXP string)
{
    return Rf_isNull(string) ? NULL : Rf_translateCharUTF8(only_string(string));
}

const char *path_of(SEXP string)
{
    return R_ExpandFileName(Rf_translateChar(only_string(string)));
}

const char **texts_of(SEXP strings)
{
    const char **texts = (const char **)R_alloc(XLENGTH(strings) + 1, sizeof *texts);
    for (R_xlen_t i = 0; i < XLENGTH(strings); i++) {
        SEXP string = STRING_ELT(strings, i);
        texts[i] = string == NA_STRING ? NULL : Rf_translateCharUTF8(string);
    }
    return texts;
}

SEXP element_of(const char *text)
{
    return text ? Rf_mkCharCE(text, CE_UTF8) : NA_STRING;
}

SEXP take_text(SEXP owner)
{
    SEXP text = Rf_ScalarString(element_of(handle_of(owner, TEXT)));
    empty(owner);
    return text;
}

#define REGISTER(name, count) {#name, (DL_FUNC)(void (*)(void))(name), count},

void R_init_calibval(DllInfo *library);
void R_init_calibval(DllInfo *library)
{
    static const R_CallMethodDef entries[] = {ENTRIES(REGISTER){NULL, NULL, 0}};
    R_registerRoutines(library, NULL, entries, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
    document_register(library);
}
