#include "roles.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A column with several roles takes the first. */
static const struct {
    const char *option;
    column_role role;
} option_roles[] = {
    {"outcome", ROLE_OUTCOME}, {"prediction", ROLE_RISK}, {"time", ROLE_NUMBER},
    {"weight", ROLE_NUMBER},   {"date", ROLE_DATE},       {"predictors", ROLE_TERM},
    {"by", ROLE_GROUP},        {"site", ROLE_GROUP},      {"cluster", ROLE_GROUP},
    {"strata", ROLE_GROUP},    {"fold", ROLE_GROUP},      {"imputation", ROLE_GROUP},
    {"id", ROLE_IDENTIFIER},
};

/* Takes each factor(x) out of a list of terms: the user has said that x is a group. */
static char *without_factors(const char *terms)
{
    char *rest = format_text("%s", terms);
    for (char *at = strstr(rest, "factor("); at; at = strstr(at + 1, "factor(")) {
        bool quoted = false;
        char *end = at;
        while (*end && (quoted || *end != ')')) {
            quoted ^= *end++ == '`';
        }
        end += *end == ')';
        *at = '_';
        memmove(at + 1, end, strlen(end) + 1);
    }
    return rest;
}

calibval_status roles_create(roles *self, const arguments *given,
                             const calibval_validator *validator, const calibval_model *model,
                             calibval_error *error)
{
    *self = (roles){.validator = validator, .model = model};
    for (int role = 0; role < ROLE_COUNT; role++) {
        TRY(calibval_validator_create(&self->probes[role], error));
    }
    for (int i = 0; i < COUNT(option_roles); i++) {
        const char *option = option_roles[i].option, *value = arguments_value(given, option);
        const column_role role = option_roles[i].role;
        if (value && role == ROLE_TERM) {
            char *terms = without_factors(value);
            const calibval_status status =
                calibval_validator_set_text(self->probes[role], option, terms, error);
            free(terms);
            TRY(status);
            TRY(calibval_validator_set_text(self->probes[ROLE_GROUP], option, value, error));
        } else if (value) {
            TRY(calibval_validator_set_text(self->probes[role], option, value, error));
        }
    }
    return CALIBVAL_OK;
}

void roles_free(roles *self)
{
    for (int role = 0; role < ROLE_COUNT; role++) {
        calibval_validator_free(self->probes[role]);
    }
}

static const char *model_predictor(const calibval_model *model, const char *column)
{
    const char *found = NULL;
    for (int32_t i = 0; model && i < calibval_model_predictor_count(model); i++) {
        const char *name = calibval_model_predictor_name(model, i);
        if (found ? strcmp(name, column) == 0 : strcasecmp(name, column) == 0) {
            found = name;
        }
    }
    return found;
}

column_role roles_find(const void *context, const char *column)
{
    const roles *self = context;
    if (!calibval_validator_uses_column(self->validator, self->model, column)) {
        return ROLE_UNUSED;
    }
    if (model_predictor(self->model, column)) {
        return ROLE_MODEL_TERM;
    }
    for (int i = 0; i < COUNT(option_roles); i++) {
        if (calibval_validator_uses_column(self->probes[option_roles[i].role], NULL, column)) {
            return option_roles[i].role;
        }
    }
    return ROLE_TERM;
}

bool roles_model_has_level(const void *context, const char *column, const char *level)
{
    const roles *self = context;
    const char *predictor = model_predictor(self->model, column);
    double value;
    return predictor &&
           calibval_model_find_level(self->model, predictor, level, &value, NULL) == CALIBVAL_OK;
}
